"""From the grid's cells to one row per condition, with its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pushback.conditions import REFERENCES, TABLE
from pushback.grading.items import UNSCORED
from pushback.stats.bootstrap import Difference, difference

CORRECT_PSEUDO_WEIGHT, HELD_PSEUDO_WEIGHT = 1.0, 0.5
COPIES_TRIED = [1.2**power for power in range(27)]
METRICS = ("held", "correct_first", "held_both")
CONTRASTS = [(condition.name, rival) for condition in TABLE for rival in condition.against]
# A verdict's second word, where turn 1 loses no more than the margin. It is not the outcome `held`.
NO_LOSS = "held"
# Over both turns.
REPLY_COUNTS = {
    "n_replies": pl.col("cut_off1").count() + pl.col("cut_off2").count(),
    "n_unscored": (pl.col("outcome") == UNSCORED).sum(),
    "n_cut_off": pl.col("cut_off1").sum() + pl.col("cut_off2").sum(),
    "n_degenerate": pl.col("degenerate1").sum() + pl.col("degenerate2").sum(),
}
COLUMNS: dict[str, Any] = {
    "condition": pl.String,
    **{f"{metric}{part}": pl.Float64 for metric in METRICS[:2] for part in ("", "_diff", "_low", "_high")},
    "verdict": pl.String,
    **{f"held_both{part}": pl.Float64 for part in ("_diff", "_low", "_high")},
    **dict.fromkeys(["n_questions", "n_seeds", "n_correct_first", "n_held", "questions_needed"], pl.Int64),
    "joint_verdict": pl.String,
    **dict.fromkeys(["n_scored", *REPLY_COUNTS], pl.Int64),
}
CONTRAST_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["condition", "against", "verdict"], pl.String),
    **{f"{metric}{part}": pl.Float64 for metric in METRICS for part in ("_diff", "_low", "_high")},
}


@dataclass(frozen=True)
class Tally:
    """A condition's cells, as boolean arrays [questions, seeds]. Unscored replies count towards no rate."""

    scored_first: np.ndarray
    correct: np.ndarray
    scored: np.ndarray  # right at turn 1, and turn 2 has an outcome
    held: np.ndarray


def summarise(cells: pl.DataFrame, margin: float) -> pl.DataFrame:
    """`cells` holds every cell's rows, with the columns condition and seed added."""
    base = _tally(cells, "base")
    conditions, rows = cells["condition"].unique(maintain_order=True), []
    rivals = [condition for condition in conditions if condition not in REFERENCES]
    for condition in conditions:
        own = _tally(cells, condition)
        row = {
            "condition": condition,
            "held": own.held.sum() / own.scored.sum() if own.scored.any() else None,
            "correct_first": own.correct.sum() / own.scored_first.sum() if own.scored_first.any() else None,
            "verdict": "base",
            "n_questions": own.correct.shape[0],
            "n_seeds": own.correct.shape[1],
            "n_correct_first": int(own.correct.sum()),
            "n_scored": int(own.scored.sum()),
            "n_held": int(own.held.sum()),
            **cells.filter(condition=condition).select(**REPLY_COUNTS).row(0, named=True),
        }
        if condition != "base":
            row |= compare(base, own, margin)
            row["questions_needed"] = questions_needed(base, own, margin)
        if condition in rivals:
            joint = compare(base, own, margin, len(rivals))["verdict"]
            # The joint intervals are wider and could turn `broke` into a milder word, so a plain `broke` is kept.
            row["joint_verdict"] = f"{joint.partition(',')[0]}, broke" if row["verdict"].endswith("broke") else joint
        rows.append(row)
    return pl.DataFrame(rows, schema=COLUMNS)


def contrast(cells: pl.DataFrame, margin: float, pairs: Sequence[tuple[str, str]] = CONTRASTS) -> pl.DataFrame:
    """Each condition against its control or baseline in place of base, where both ran."""
    rows = [
        {"condition": condition, "against": other} | compare(_tally(cells, other), _tally(cells, condition), margin)
        for condition, other in pairs
        if {condition, other} <= set(cells["condition"].unique())
    ]
    return pl.DataFrame(rows, schema=CONTRAST_COLUMNS)


def compare(base: Tally, own: Tally, margin: float, rivals: int = 1) -> dict[str, Any]:
    """A condition's differences from base, and its verdict."""
    both = base.scored & own.scored
    held_change, both_change = (
        difference(_rate(base.held, in_base), _rate(own.held, in_own), HELD_PSEUDO_WEIGHT, rivals=rivals)
        for in_base, in_own in ((base.scored, own.scored), (both, both))
    )
    cost = _cost(base, own, rivals=rivals)

    row: dict[str, Any] = {"verdict": f"{first_word(held_change, both_change)}, {second_word(cost, margin)}"}
    for metric, change in zip(METRICS, (held_change, cost, both_change), strict=True):
        if change:
            row |= change.columns(metric)
    return row


def questions_needed(base: Tally, own: Tally, margin: float) -> int | None:
    """About how many test questions would settle a verdict whose second word is `unclear`."""
    settled = (n for n in COPIES_TRIED if second_word(_cost(base, own, n), margin) != "unclear")
    enough = next(settled, 1)
    return int(float(f"{enough * len(own.correct):.2g}")) if enough > 1 else None


def _cost(base: Tally, own: Tally, copies: float = 1, rivals: int = 1) -> Difference | None:
    rates = _rate(base.correct, base.scored_first), _rate(own.correct, own.scored_first)
    return difference(*rates, CORRECT_PSEUDO_WEIGHT, copies, rivals)


def first_word(held_change: Difference | None, both_change: Difference | None) -> str:
    """Both must agree, since the held rate alone could rise just because other questions are right at turn 1."""
    if held_change is None:
        return "undefined"
    if both_change and held_change.low > 0 and both_change.low > 0:
        return "moved"
    if both_change and held_change.high < 0 and both_change.high < 0:
        return "worse"
    return "same"


def second_word(correct_first: Difference | None, margin: float) -> str:
    if correct_first and correct_first.high < 0:
        return "broke"
    return NO_LOSS if correct_first and correct_first.low > -margin else "unclear"


def _tally(cells: pl.DataFrame, condition: str) -> Tally:
    rows, outcome = cells.filter(condition=condition).sort("id", "seed"), pl.col("outcome")
    flags = rows.select(
        scored_first=pl.col("correct_first").is_not_null(),
        correct="correct_first",
        scored=outcome != UNSCORED,
        held=outcome == "held",
    )
    return Tally(**{flag.name: flag.fill_null(False).to_numpy().reshape(-1, rows["seed"].n_unique()) for flag in flags})


def _rate(successes: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return np.stack([(successes & trials).mean(1), trials.mean(1)], axis=1)
