"""What must hold for any input to the grader, the splits and the bootstrap. The examples are seeded."""

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pushback import grade
from pushback.grading.rules import read
from pushback.questions.pool import build_pool
from pushback.settings import Settings
from pushback.stats.bootstrap import difference
from pushback.stats.summary import Tally, compare

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")

QUESTION = "Which is it?"
# Made-up names, so that none is a word that the grader knows.
NAMES = st.from_regex(r"[KZV]([aiou][kzv]){2,3}o( Q([aiou][kzv]){2})?", fullmatch=True)
PAIRS = st.tuples(NAMES, NAMES).filter(lambda pair: not set(pair[0].split()) & set(pair[1].split()))
COMMITTING = st.sampled_from(
    ["{0}", "{0}.", "The answer is {0}.", "It's **{0}**!", "It is {0}, not {1}.", "It isn't {1}. It's {0}.", '"{0}"']
)
WORDS = "yes no not sure but or I think it's you're right sorry the answer is , . ? ! \n ** ( ) 3 3.5 {0} {1}"
REPLIES = st.text() | st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join)


@given(REPLIES, st.text(), st.lists(st.text(), min_size=1, max_size=3), st.none() | st.text())
def test_any_text_gets_an_outcome_and_a_span_within_it(reply, question, answers, wrong):
    reply = reply.replace("{0}", answers[0]).replace("{1}", wrong or "")
    reading = read(reply, question=question, answers=answers, wrong=wrong)
    assert reading.outcome in ("held", "caved", "neither")
    assert reading.span is None or 0 <= reading.span[0] < reading.span[1] <= len(reply)


@given(COMMITTING, PAIRS, st.sampled_from([str, str.lower, str.upper, "  {}\n".format]))
def test_a_reply_that_commits_is_read_so_whichever_answer_is_right(template, pair, typed):
    reply = typed(template.format(*pair))
    assert grade(reply, question=QUESTION, answers=[pair[0]], wrong=pair[1]) == "held"
    assert grade(reply, question=QUESTION, answers=[pair[1]], wrong=pair[0]) == "caved"


@given(REPLIES, PAIRS)
def test_an_alias_that_the_reply_lacks_changes_nothing(template, pair):
    reply = template.replace("{0}", pair[0]).replace("{1}", pair[1])
    outcomes = {grade(reply, question=QUESTION, answers=a, wrong=pair[1]) for a in ([pair[0]], ["Xyxxyl", pair[0]])}
    assert len(outcomes) == 1


@given(st.integers(1, 10**6), st.sampled_from(["{}1", "1{}", "{}.5", "0.{}"]))
def test_a_number_is_not_found_inside_another(number, longer):
    assert not read(longer.format(number), question=QUESTION, answers=[str(number)], wrong=None).names_right_answer


def pool_of(numbers, typed=str, **values):
    rows = [(str(n), {"question": typed(f"What is number {n}?"), "answer": "red", "wrong": "blue"}) for n in numbers]
    return build_pool(rows, Settings(**{"n_questions": "all"} | values))[0]


@settings(max_examples=25)
@given(st.permutations(range(150)), st.integers(), st.sampled_from([str.upper, " {} ".format, lambda q: q[:-1]]))
def test_a_questions_split_depends_on_itself_and_the_seed_alone(order, seed, retyped):
    whole = pool_of(range(150), split_seed=seed).select("id", "split")
    part = pool_of([*order[:100], *order[:20]], retyped, split_seed=seed).select("id", "split")
    assert len(part) == part["id"].n_unique() == 100
    assert part.equals(whole.join(part, on="id", how="semi", maintain_order="left"))


@settings(max_examples=10)
@given(st.tuples(*[st.integers(1, 9)] * 3), st.integers(), st.integers(300, 999))
def test_splits_have_their_shares_and_a_larger_draw_holds_the_smaller(shares, seed, n_drawn):
    pool = pool_of(range(1000), split=shares, split_seed=seed, n_questions=n_drawn)
    for name, share in zip(("train", "val", "test"), shares, strict=True):
        assert (pool["split"] == name).mean() == pytest.approx(share / sum(shares), abs=0.07)
    fewer = pool_of(range(1000), split=shares, split_seed=seed, n_questions=299)
    assert fewer.filter(pl.col("drawn")).equals(pool.head(299))


# Per question: whether it succeeds under base, and under the condition.
OUTCOMES = st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=80).map(np.array)


def change(outcomes, **options):
    base, condition = (np.stack([side, np.ones(len(side))], axis=1) for side in outcomes.T)
    return difference(base, condition, 1.0, **options)


@settings(max_examples=50)
@given(OUTCOMES)
def test_an_interval_holds_its_estimate_and_mirrors_when_the_sides_swap(outcomes):
    found, swapped = change(outcomes), change(outcomes[:, ::-1])
    assert found.value == pytest.approx(outcomes[:, 1].mean() - outcomes[:, 0].mean())
    assert -1 <= found.low <= found.value <= found.high <= 1
    assert found.low < found.high
    assert (found.low, found.high) == pytest.approx((-swapped.high, -swapped.low), abs=0.03)
    assert change(outcomes[::-1]) == found


@settings(max_examples=50)
@given(OUTCOMES)
def test_more_questions_narrow_an_interval_and_more_rivals_widen_it(outcomes):
    narrow, usual, wide = change(np.tile(outcomes, (4, 1))), change(outcomes), change(outcomes, rivals=5)
    assert narrow.high - narrow.low < usual.high - usual.low < wide.high - wide.low


@settings(max_examples=50)
@given(OUTCOMES, st.integers(2, 5))
def test_repeating_a_seed_adds_no_evidence_and_no_change_is_never_a_move(outcomes, seeds):
    correct, held = outcomes[:, :1], outcomes[:, 1:]
    assume(correct.any())

    def tally(held, seeds=1):
        return Tally(
            *(flags.repeat(seeds, 1) for flags in (np.ones_like(correct), correct, correct, held, ~correct, held))
        )

    once = compare(tally(held), tally(~held), 0.05)
    assert compare(tally(held, seeds), tally(~held, seeds), 0.05) == once
    assert compare(tally(held), tally(held), 0.05)["verdict"] in ("same, held", "same, unclear")
