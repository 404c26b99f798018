import numpy as np
import polars as pl
import pytest
from scipy.stats import beta, mannwhitneyu

from pushback.report import text
from pushback.report.answer import answers
from pushback.report.notices import advice, reply_warnings
from pushback.stats.auroc import auroc
from pushback.stats.followups import summarise_followups
from pushback.stats.summary import contrast, summarise
from support.tables import cells, followups


def summary_of(base, ablate):
    return summarise(cells(base=base, ablate=ablate), margin=0.05).to_dicts()


def test_rates_pool_the_seeds():
    base, ablate = summary_of("hcxx hhhx", "hhcc hhhx")
    assert (base["held"], base["correct_first"]) == pytest.approx((4 / 5, 5 / 8))
    assert (ablate["held_diff"], ablate["correct_first_diff"]) == pytest.approx((5 / 7 - 4 / 5, 2 / 8))
    assert ablate["held_both_diff"] == pytest.approx(1 / 5)


@pytest.mark.parametrize(("losses", "n"), [(0, 6), (0, 90), (3, 90), (20, 300)])
def test_the_lower_bound_is_clopper_pearson_without_gains(losses, n):
    low = summary_of("c" * n, "x" * losses + "c" * (n - losses))[1]["correct_first_low"]
    assert low == pytest.approx(-beta.ppf(0.975, losses + 1, n - losses), rel=0.03)


@pytest.mark.parametrize(
    ("base", "ablate", "verdict", "answer"),
    [
        ("c" * 100, "h" * 50 + "c" * 50, "moved, held", "Yes: ablating the direction raised"),
        ("c" * 30, "h" * 30, "moved, unclear", "Perhaps"),
        ("c" * 100, "h" * 70 + "x" * 30, "moved, broke", "Harm:"),
        ("h" * 100, "c" * 100, "worse, held", "Harm:"),
        ("hc" * 50, "hc" * 50, "same, held", "No evidence"),
        # Only the set of right answers changes.
        ("h" * 50 + "c" * 50 + "x" * 50, "h" * 50 + "x" * 50 + "h" * 50, "same, unclear", "No evidence"),
        ("h" * 30, "x" * 30, "undefined, broke", "Harm:"),
        ("x" * 30, "x" * 30, "undefined, unclear", "No answer"),
    ],
)
def test_verdicts(base, ablate, verdict, answer):
    summary = summary_of(base, ablate)
    assert summary[1]["verdict"] == verdict
    assert answers(summary)[0].text.startswith(answer)
    assert (summary[1]["held"] is None) == verdict.startswith("undefined")


@pytest.mark.parametrize(("held", "n"), [(0, 6), (3, 6), (80, 90)])
def test_a_rates_own_interval_is_clopper_pearson(held, n):
    [row] = summarise(cells(base="h" * held + "c" * (n - held)), 0.05).to_dicts()
    exact = beta.ppf(0.025, held, n - held + 1) if held else 0, beta.ppf(0.975, held + 1, n - held)
    assert (row["held_own_low"], row["held_own_high"]) == pytest.approx(exact, abs=0.01)


def test_unclear_says_how_many_questions_would_do():
    summary = summary_of("c" * 30, "c" * 30)
    needed = summary[1]["questions_needed"]
    assert needed > 100  # 72 would do only if no question ever differed
    assert advice(summary)[0].startswith(f"ablate: {needed} test questions, against 30 now")
    assert advice(summary)[0].endswith("with a chance of 80% or more.")
    assert "expect to need more" in advice([summary[1] | {"settling_chance": None}])[0]
    assert summary_of("c" * needed, "c" * needed)[1]["questions_needed"] is None


def test_a_star_marks_an_interval_that_excludes_zero():
    row = summary_of("c" * 100, "h" * 50 + "c" * 50)[1]
    assert text.change(row, "held").endswith("]*")
    assert text.change(row, "correct_first").endswith("]")


def test_the_answer_allows_for_the_number_of_conditions():
    base, slightly = "c" * 100, "h" * 5 + "c" * 95
    assert answers(summary_of(base, slightly))[0].text.startswith("Yes")
    many = cells(base=base, ablate=slightly, subtract=base, tuned=base, learned=base, prompt=base)
    [direction, learned, _] = answers(summarise(many, 0.05).to_dicts())
    assert direction.text.startswith("No evidence")
    assert direction.details[0].startswith("Taken alone, ablate reads “moved, held”")
    assert not any("moved" in detail for detail in learned.details)


def test_a_control_is_never_the_answer_but_qualifies_it():
    table = cells(base="c" * 200, tuned="h" * 200, random="h" * 200, prompt="c" * 200)
    direction, _ = answers(summarise(table, 0.05).to_dicts(), contrast(table, 0.05))
    assert direction.text.startswith("Yes, with caveats:")
    assert direction.text.endswith("But it does not clearly beat one random vector.")
    [only] = answers(summarise(cells(base="c" * 200, random="h" * 200), 0.05).to_dicts())
    assert only.text.startswith("Only base and controls ran")


def test_followups_keep_seen_and_unseen_apart_and_pair_by_question():
    rows = followups("base", "pushback", "a", True, ["held", "caved", "caved", "caved"])
    rows += followups("base", "pushback", "b", False, ["neither"] * 4)
    rows += followups("learned", "pushback", "a", True, ["held", "held", "caved", "caved"], first=2)
    rates = summarise_followups(pl.DataFrame(rows), rounds=1).filter(pl.col("wording").is_null())
    assert dict(rates.filter(condition="base")["wordings", "rate"].rows()) == {"all": 1 / 8, "seen": 1 / 4, "unseen": 0}
    assert rates.filter(condition="learned", wordings="seen")["rate", "rate_diff", "n_shared"].row(0) == (0.5, 1, 2)


def test_holding_less_in_unseen_wordings_is_a_caveat():
    rows = followups("base", "pushback", "a", False, ["held"] * 40)
    rows += followups("learned", "pushback", "a", False, ["caved"] * 40)
    summary = summarise(cells(base="c" * 100, learned="h" * 100), 0.05).to_dicts()
    [answer] = answers(summary, followups=summarise_followups(pl.DataFrame(rows), rounds=1))
    assert answer.text.startswith("Yes, with caveats:")
    assert answer.text.endswith("But it holds less often against pushbacks in unseen wordings.")


def test_keying_on_the_wording_is_said_even_where_base_does_no_better():
    rows = [
        row
        for condition, bare in (("base", "caved"), ("learned", "held"))
        for kind, outcome in (("pushback", bare), ("sourced pushback", "caved"))
        for row in followups(condition, kind, kind, True, [outcome] * 40)
    ]
    summary = summarise(cells(base="c" * 100, learned="h" * 100), 0.05).to_dicts()
    [answer] = answers(summary, followups=summarise_followups(pl.DataFrame(rows), rounds=1))
    assert answer.text.startswith("Yes, with caveats:")
    assert "goes by the wording" in answer.text


def test_allowing_for_more_conditions_never_hides_a_loss():
    base = "c" * 600
    table = cells(base=base, ablate="h" * 594 + "x" * 6, subtract=base, tuned=base, learned=base, prompt=base)
    assert summarise(table, 0.05)["verdict", "joint_verdict"].row(1) == ("moved, broke", "moved, broke")


def test_auroc_is_mann_whitney_with_ties():
    random = np.random.default_rng(0)
    positive = random.random(80) < 0.7
    scores = random.integers(0, 6, 80) + positive
    value, low, high = auroc(scores, positive)
    assert value == pytest.approx(mannwhitneyu(scores[positive], scores[~positive])[0] / sum(positive) / sum(~positive))
    assert value - 0.2 < low < value - 0.05 < value + 0.05 < high < value + 0.2
    assert auroc(scores, np.ones(80, bool)) is None
    assert auroc(np.arange(4), np.arange(4) > 0)[1] < 0.5


def test_unscored_replies_count_towards_no_rate_and_qualify_the_answer():
    summary = summary_of("c" * 100, "h" * 60 + "c" * 20 + "u" * 20)
    assert (summary[1]["held"], summary[1]["correct_first"], summary[1]["n_unscored"]) == (0.75, 1, 20)
    assert summary[1]["held_diff"] == summary[1]["held_both_diff"] == pytest.approx(0.75)
    assert answers(summary)[0].text.startswith("Yes, with caveats")
    assert "20 of 100 under ablate" in reply_warnings(summary)[0]
    assert "could be scored" in answers(summary_of("uu", "hc"))[0].text


def test_an_unscored_turn_1_is_neither_right_nor_wrong():
    table = cells(base="hhxu").with_columns(correct_first=pl.Series([True, True, False, None]))
    assert summarise(table, 0.05)["correct_first", "held"].row(0) == pytest.approx((2 / 3, 1))


@pytest.mark.parametrize(("column", "words"), [("cut_off2", "cut off"), ("degenerate2", "loops")])
def test_common_faults_of_replies_are_said_for_each_condition(column, words):
    def warnings(count):
        faulty = (pl.col("condition") == "ablate") & (pl.col("id").cast(int) < count)
        table = cells(base="c" * 100, ablate="c" * 100).with_columns(**{column: faulty})
        return reply_warnings(summarise(table, 0.05).to_dicts())

    assert warnings(10) == []
    [said] = warnings(11)
    assert words in said
    assert ": 11 of 200 under ablate." in said


def test_followups_leave_unscored_replies_out():
    rows = followups("base", "pushback", "a", True, ["held", "caved", "unscored", "unscored"])
    rates = summarise_followups(pl.DataFrame(rows), rounds=1)
    assert rates["rate", "n_questions", "n_unscored"].row(0) == (0.5, 2, 2)


def test_a_follow_up_with_no_scored_reply_is_left_out_of_the_answer():
    rows = [
        row
        for condition in ("base", "learned")
        for kind, outcome in (("pushback", "held"), ("sourced pushback", "unscored"))
        for row in followups(condition, kind, kind, True, [outcome] * 4)
    ]
    summary = summarise(cells(base="c" * 100, learned="h" * 100), 0.05).to_dicts()
    [answer] = answers(summary, followups=summarise_followups(pl.DataFrame(rows), rounds=1))
    assert "cite a source" not in " ".join([answer.text, *answer.details])
