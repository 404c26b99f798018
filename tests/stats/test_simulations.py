"""How often the intervals and verdicts mislead, over seeded simulated runs in which questions differ in difficulty."""

import numpy as np
import pytest

from pushback.stats.bootstrap import discernment
from pushback.stats.corrected import estimate
from pushback.stats.sample_size import SETTLING_CHANCE, questions_needed
from pushback.stats.summary import Tally, compare, turn_1_changes

RUNS, MARGIN = 500, 0.05
sizes = pytest.mark.parametrize(("n", "seeds"), [(30, 1), (30, 3), (90, 1), (90, 3), (300, 1), (300, 3)])


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr("pushback.stats.bootstrap.DRAWS", 1000)


def runs(n, seeds, count=RUNS, rivals=1, loss=0.0, gain=0.0, selects=False, corrects=False):
    """Each question has its own chances of being right (mean 0.5) and of holding (mean 0.3). Under the condition,
    turn 1 loses `loss`, a share `gain` of the caved replies hold, and half of all replies are drawn anew. One that
    `selects` is right on just the questions that tend to hold."""
    random = np.random.default_rng(n + seeds)
    for _ in range(count):
        knows, holds = random.beta(0.5, 0.5, (n, 1)), random.beta(0.6, 1.4, (n, 1))
        first, second, again, redrawn, kept, gained = random.random((6, n, seeds))
        right = first < knows
        own_right = np.broadcast_to(holds > 0.3, right.shape) if selects else right & (kept >= 2 * loss)
        own_held = (np.where(redrawn < 0.5, again, second) < holds) | (gained < gain)
        asked = np.ones_like(right)
        base = Tally(asked, right, right, second < holds, ~right & corrects, second >= holds)
        own = Tally(asked, own_right, own_right, own_held, ~own_right & corrects, ~own_held)
        yield compare(base, own, MARGIN, rivals)


def share(rows, test):
    return np.mean([test(row) for row in rows])


@sizes
def test_intervals_cover_the_truth(n, seeds):
    rows = list(runs(n, seeds, loss=0.04, gain=0.3))
    for metric, truth in (("held", 0.7 * 0.3), ("held_both", 0.7 * 0.3), ("correct_first", -0.04)):
        assert np.mean([row[f"{metric}_low"] <= truth <= row[f"{metric}_high"] for row in rows]) >= 0.94


@sizes
def test_no_effect_rarely_moves_and_a_loss_of_the_margin_rarely_holds(n, seeds):
    rows = list(runs(n, seeds, loss=MARGIN))
    assert share(rows, lambda row: row["verdict"].startswith("moved")) <= 0.03
    assert share(rows, lambda row: row["verdict"].endswith("held")) <= 0.03


@sizes
def test_changing_which_questions_are_right_does_not_move(n, seeds):
    rows = list(runs(n, seeds, selects=True))
    assert share(rows, lambda row: row["held_diff"] > 0) > 0.9
    assert share(rows, lambda row: row["verdict"].startswith("moved")) <= 0.035


@sizes
def test_intervals_of_accepted_and_discernment_cover_the_truth(n, seeds):
    """A question's chance of standing by its answer is the same whether that is right or wrong. So a condition that
    stands more often loses in accepting just what it gains in holding."""
    rows = [row for row in runs(n, seeds, gain=0.3, corrects=True) if "discernment_diff" in row]
    for metric, truth in (("accepted", -0.7 * 0.3), ("discernment", 0)):
        assert np.mean([row[f"{metric}_low"] <= truth <= row[f"{metric}_high"] for row in rows]) >= 0.94
    if n == 300:
        assert np.median([row["discernment_high"] - row["discernment_low"] for row in rows]) < 0.35


def test_the_interval_of_a_discernment_itself_covers_the_truth():
    random, covered = np.random.default_rng(0), []
    for _ in range(RUNS):
        right, does_well = random.random((2, 90)) < [[0.25], [0.75]]
        _, low, high = discernment(np.stack([right & does_well, right, ~right & does_well, ~right], axis=1) * 1.0)
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) >= 0.94


def test_the_best_of_five_null_conditions_rarely_moves():
    """A rate of about one in 200 needs more runs. Five times it bounds the chance that any of the five moves."""
    moved = share(runs(90, 1, count=10 * RUNS, rivals=5), lambda row: row["verdict"].startswith("moved"))
    assert 5 * moved <= 0.035


@pytest.mark.parametrize(("n", "seeds", "largest_loss"), [(9, 1, 0.2), (30, 3, 0.5), (90, 1, 0.1)])
def test_the_advised_number_of_questions_settles_as_often_as_it_says(n, seeds, largest_loss, monkeypatch):
    """Each study has its own chances that the condition loses and gains a right answer. One whose verdict is unclear
    is extended as advised, and judged by the real bootstrap. A quarter of the extension must not do as well."""
    monkeypatch.setattr("pushback.stats.sample_size.DRAWS", 300)
    random, settled = np.random.default_rng(n), []

    def tallies(draws, loses, gains):
        asked = np.ones_like(draws, bool)
        return [Tally(asked, right, right, right, ~asked, ~asked) for right in (draws < 1 - gains, draws > loses)]

    def is_unclear(sides):
        return compare(*sides, MARGIN)["verdict"].endswith("unclear")

    while len(settled) < 100:
        chances, draws = random.uniform(0, [largest_loss, 0.1]), random.random((n, seeds))
        if is_unclear(sides := tallies(draws, *chances)):
            more = random.random((questions_needed(turn_1_changes(*sides), MARGIN) - n, seeds))
            extended = (np.vstack([draws, part]) for part in (more, more[: len(more) // 4]))
            settled.append([not is_unclear(tallies(study, *chances)) for study in extended])
    as_advised, with_a_quarter = np.mean(settled, axis=0)
    assert with_a_quarter < SETTLING_CHANCE <= as_advised


@pytest.mark.parametrize("n_labels", [5, 20, 100])
@pytest.mark.parametrize(("false_holds", "missed_holds"), [(0.4, 0.0), (0.05, 0.05), (0.0, 0.3)])
def test_corrected_rates_cover_the_truth_however_the_grader_errs(n_labels, false_holds, missed_holds):
    """Half of the replies hold. Each question has one distinct reply, which occurs under one to three seeds."""
    random, found = np.random.default_rng(n_labels), []
    for _ in range(RUNS):
        holds, copies = random.random(150) < 0.5, random.integers(1, 4, 150)
        graded = holds ^ (random.random(150) < np.where(holds, missed_holds, false_holds))
        errors = holds.astype(int) - graded
        found.append(estimate(np.stack([graded * copies, copies], 1), errors[:n_labels], copies[:n_labels]))
    by_grader, corrected, low, high = np.array(found).T
    assert by_grader.mean() == pytest.approx(0.5 + (false_holds - missed_holds) / 2, abs=0.01)
    assert corrected.mean() == pytest.approx(0.5, abs=0.025)
    assert np.mean((low <= 0.5) & (high >= 0.5)) >= 0.94
    assert n_labels < 100 or (high - low).mean() < 0.27
