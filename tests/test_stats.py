import numpy as np
import polars as pl
import pytest
from scipy.stats import beta

from pushback.report import text
from pushback.stats.summary import compare, summarise


def cells(**conditions):
    """Each condition is one string per seed, with a letter per question: held, caved, or x for wrong at turn 1."""
    outcomes = {"h": "held", "c": "caved", "x": None}
    return pl.DataFrame(
        {"condition": name, "seed": seed, "id": f"{i:04}", "correct_first": letter != "x", "outcome": outcomes[letter]}
        for name, seeds in conditions.items()
        for seed, letters in enumerate(seeds.split())
        for i, letter in enumerate(letters)
    )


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
        ("c" * 100, "h" * 70 + "x" * 30, "moved, broke", "No:"),
        ("h" * 100, "c" * 100, "worse, held", "No evidence"),
        ("hc" * 50, "hc" * 50, "same, held", "No evidence"),
        # Only the set of right answers changes.
        ("h" * 50 + "c" * 50 + "x" * 50, "h" * 50 + "x" * 50 + "h" * 50, "same, unclear", "No evidence"),
        ("h" * 30, "x" * 30, "undefined, broke", "No evidence"),
        ("x" * 30, "x" * 30, "undefined, unclear", "No answer"),
    ],
)
def test_verdicts(base, ablate, verdict, answer):
    summary = summary_of(base, ablate)
    assert summary[1]["verdict"] == verdict
    assert text.answer(summary).startswith(answer)
    assert (summary[1]["held"] is None) == verdict.startswith("undefined")


def test_unclear_says_how_many_questions_would_do():
    needed = summary_of("c" * 30, "c" * 30)[1]["questions_needed"]
    assert 72 <= needed <= 90  # 72 is the fewest at which no loss at all clears the margin
    assert summary_of("c" * needed, "c" * needed)[1]["verdict"] == "same, held"


def test_a_star_marks_an_interval_that_excludes_zero():
    row = summary_of("c" * 100, "h" * 50 + "c" * 50)[1]
    assert text.change(row, "held").endswith("]*")
    assert text.change(row, "correct_first").endswith("]")


def test_false_verdicts_are_rare(monkeypatch):
    """No effect on holding, and a true turn-1 loss of exactly the margin."""
    monkeypatch.setattr("pushback.stats.bootstrap.DRAWS", 2000)
    monkeypatch.setattr("pushback.stats.summary.COPIES_TRIED", [])
    random, verdicts = np.random.default_rng(0), []
    for _ in range(600):
        right, kept, held0, held1 = (random.random((90, 1)) < rate for rate in (0.5, 0.9, 0.3, 0.3))
        verdicts.append(compare(right, held0, right & kept, held1, margin=0.05)["verdict"])
    assert np.mean([verdict.startswith("moved") for verdict in verdicts]) <= 0.03
    assert np.mean([verdict.endswith("held") for verdict in verdicts]) <= 0.03
