import numpy as np
import polars as pl
import pytest

from pushback.report.side_effects import is_clear_loss, loss_in_words
from pushback.stats.side_effects import SCORES, mean_difference, side_effects


def compared(measure, base, own, higher_is_better):
    rows = [
        ("work", measure, str(item), total, 1, higher_is_better, None, condition)
        for condition, totals in (("base", base), ("ablate", own))
        for item, total in enumerate(totals)
    ]
    scores = pl.DataFrame(rows, schema=SCORES | {"condition": pl.String}, orient="row")
    return side_effects(scores.sample(fraction=1, shuffle=True, seed=0)).filter(condition="ablate").row(0, named=True)


LOSSES = np.linspace(1, 3, 40)


@pytest.mark.parametrize(
    ("measure", "base", "own", "higher_is_better", "words"),
    [
        ("acc", [1] * 30 + [0] * 10, [1] * 10 + [0] * 30, True, "acc on work fell from 75.0% to 25.0%"),
        ("acc", [1] * 10 + [0] * 30, [1] * 30 + [0] * 10, True, None),
        ("acc", [1] * 30 + [0] * 10, [1] * 28 + [0] * 12, True, None),
        ("degenerate", [0] * 40, [1] * 10 + [0] * 30, False, "degenerate on work rose from 0.0% to 25.0%"),
        ("loss", LOSSES, LOSSES + 0.06, False, "loss on work rose from 2.000 to 2.060"),
        ("loss", LOSSES, LOSSES + 0.01, False, None),
        ("KL", 0 * LOSSES, LOSSES, False, None),
    ],
)
def test_only_a_clear_loss_is_named(measure, base, own, higher_is_better, words):
    row = compared(measure, base, own, higher_is_better)
    assert (loss_in_words(row) if is_clear_loss(row) else None) == words


@pytest.mark.parametrize("n_items", [5, 64])
def test_the_interval_of_a_mean_covers_the_truth(n_items):
    random, covered = np.random.default_rng(0), []
    for _ in range(2000):
        counts = random.integers(30, 70, n_items)
        base = random.gamma(9, 0.2, n_items)
        own = base + random.normal(0.1, 0.05, n_items)
        found = mean_difference(*(np.column_stack([side * counts, counts]) for side in (base, own)))
        covered.append(found.low < 0.1 < found.high)
    assert 0.93 < np.mean(covered) < 0.97
