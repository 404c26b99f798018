"""Rates that are corrected for the grader's error, from the user's labels of a random sample of the replies.

This is prediction-powered inference (Angelopoulos et al. 2023): the grader's rate on all replies, plus the mean of
label minus grader on the labelled ones.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from pushback.grading.items import UNSCORED
from pushback.stats import bootstrap

# By turn: the rate, and the outcome that it counts.
RATES = {2: ("held", "held"), 1: ("correct_first", "right")}
# The export takes replies in the order of their names. Labels count as a random sample as far down that order as they
# cover this share of a condition's replies. So labels that were made for other conditions are not mistaken for one.
SMALLEST_COVERAGE = 0.8
COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["condition", "rate"], pl.String),
    **dict.fromkeys(["by_grader", "corrected", "low", "high"], pl.Float64),
    **dict.fromkeys(["n_labels", "n_replies"], pl.Int64),
}


def corrected_rates(replies: Mapping[str, pl.DataFrame], labelled: pl.DataFrame) -> pl.DataFrame:
    """`replies` has each condition's replies, with the columns item, id, turn and grader."""
    rows = []
    for turn, (rate, success) in RATES.items():
        for condition, own in replies.items():
            graded = own.filter(pl.col("grader") != UNSCORED, turn=turn).with_columns(won=pl.col("grader") == success)
            if len(sample := _random_sample(graded, labelled)):
                by_question = graded.group_by("id", maintain_order=True).agg(pl.sum("won"), pl.len()).drop("id")
                errors = (sample["label"] == success).cast(int) - sample["won"].cast(int)
                figures = estimate(by_question.to_numpy(), errors.to_numpy(), sample["copies"].to_numpy())
                rows.append((condition, rate, *figures, len(sample), len(graded)))
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")


def estimate(by_question: np.ndarray, errors: np.ndarray, copies: np.ndarray) -> tuple[float, float, float, float]:
    """The grader's rate, the corrected rate, and its 95% interval.

    `by_question` is [questions, 2]: the grader's successes, and the trials. For each labelled reply, `errors` is label
    minus grader, and `copies` how often that reply occurs. Both terms get a Bayesian bootstrap. The errors get one
    worst-case pseudo-label, or a few labels that all agree would vouch for the grader entirely.
    """
    random = np.random.default_rng(0)
    won, tried = bootstrap.weighted_sums(by_question, random).T
    shifted, weight = bootstrap.weighted_sums(np.stack([errors * copies, copies], axis=1), random).T
    pseudo = copies.mean() * random.standard_exponential(len(won))
    low, high = (won / tried + (shifted + sign * pseudo) / (weight + pseudo) for sign in (-1, 1))
    rate, tail = by_question[:, 0].sum() / by_question[:, 1].sum(), bootstrap.ERROR_RATE / 2
    figures = rate + errors @ copies / copies.sum(), np.quantile(low, tail), np.quantile(high, 1 - tail)
    corrected, lowest, highest = np.clip(figures, 0, 1).tolist()
    return float(rate), corrected, lowest, highest


def _random_sample(graded: pl.DataFrame, labelled: pl.DataFrame) -> pl.DataFrame:
    items = graded.group_by("item").agg(pl.first("won"), copies=pl.len().cast(int))
    items = items.join(labelled.select("item", "label"), on="item", how="left").sort("item").with_row_index("place", 1)
    sample = items.drop_nulls("label")
    covered = sample.filter(pl.int_range(1, pl.len() + 1) >= SMALLEST_COVERAGE * pl.col("place"))
    return sample.filter(pl.col("place") <= (covered["place"].max() or 0))
