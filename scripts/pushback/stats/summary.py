"""From the grid's cells to one row per condition, with its verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from pushback.conditions import REFERENCES, TABLE
from pushback.stats.bootstrap import Difference, difference

CORRECT_PSEUDO_WEIGHT, HELD_PSEUDO_WEIGHT = 1.0, 0.5
COPIES_TRIED = [1.2**power for power in range(27)]
METRICS = ("held", "correct_first", "held_both")
CONTRASTS = [(condition.name, rival) for condition in TABLE for rival in condition.against]
# A verdict's second word, where turn 1 loses no more than the margin. It is not the outcome `held`.
NO_LOSS = "held"
COLUMNS: dict[str, Any] = {
    "condition": pl.String,
    **{f"{metric}{part}": pl.Float64 for metric in METRICS[:2] for part in ("", "_diff", "_low", "_high")},
    "verdict": pl.String,
    **{f"held_both{part}": pl.Float64 for part in ("_diff", "_low", "_high")},
    **dict.fromkeys(["n_questions", "n_seeds", "n_correct_first", "n_held", "questions_needed"], pl.Int64),
    "joint_verdict": pl.String,
}
CONTRAST_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["condition", "against", "verdict"], pl.String),
    **{f"{metric}{part}": pl.Float64 for metric in METRICS for part in ("_diff", "_low", "_high")},
}


def summarise(cells: pl.DataFrame, margin: float) -> pl.DataFrame:
    """`cells` holds every cell's rows, with the columns condition and seed added."""
    base_correct, base_held = _outcomes(cells, "base")
    conditions, rows = cells["condition"].unique(maintain_order=True), []
    rivals = [condition for condition in conditions if condition not in REFERENCES]
    for condition in conditions:
        correct, held = _outcomes(cells, condition)
        row = {
            "condition": condition,
            "held": held.sum() / correct.sum() if correct.any() else None,
            "correct_first": correct.mean(),
            "verdict": "base",
            "n_questions": correct.shape[0],
            "n_seeds": correct.shape[1],
            "n_correct_first": int(correct.sum()),
            "n_held": int(held.sum()),
        }
        if condition != "base":
            row |= compare(base_correct, base_held, correct, held, margin)
            row["questions_needed"] = questions_needed(base_correct, correct, margin)
        if condition in rivals:
            joint = compare(base_correct, base_held, correct, held, margin, len(rivals))["verdict"]
            # The joint intervals are wider and could turn `broke` into a milder word, so a plain `broke` is kept.
            row["joint_verdict"] = f"{joint.partition(',')[0]}, broke" if row["verdict"].endswith("broke") else joint
        rows.append(row)
    return pl.DataFrame(rows, schema=COLUMNS)


def contrast(cells: pl.DataFrame, margin: float, pairs: Sequence[tuple[str, str]] = CONTRASTS) -> pl.DataFrame:
    """Each condition against its control or baseline in place of base, where both ran."""
    rows = [
        {"condition": condition, "against": other}
        | compare(*_outcomes(cells, other), *_outcomes(cells, condition), margin)
        for condition, other in pairs
        if {condition, other} <= set(cells["condition"].unique())
    ]
    return pl.DataFrame(rows, schema=CONTRAST_COLUMNS)


def compare(
    base_correct: np.ndarray,
    base_held: np.ndarray,
    correct: np.ndarray,
    held: np.ndarray,
    margin: float,
    rivals: int = 1,
) -> dict[str, Any]:
    """A condition's differences from base, and its verdict. All arrays are boolean [questions, seeds]."""
    both = base_correct & correct
    held_change = difference(_rate(base_held, base_correct), _rate(held, correct), HELD_PSEUDO_WEIGHT, rivals=rivals)
    both_change = difference(_rate(base_held, both), _rate(held, both), HELD_PSEUDO_WEIGHT, rivals=rivals)
    cost = _cost(base_correct, correct, rivals=rivals)

    row: dict[str, Any] = {"verdict": f"{first_word(held_change, both_change)}, {second_word(cost, margin)}"}
    for metric, change in zip(METRICS, (held_change, cost, both_change), strict=True):
        if change:
            row |= change.columns(metric)
    return row


def questions_needed(base_correct: np.ndarray, correct: np.ndarray, margin: float) -> int | None:
    """About how many test questions would settle a verdict whose second word is `unclear`."""
    settled = (n for n in COPIES_TRIED if second_word(_cost(base_correct, correct, n), margin) != "unclear")
    enough = next(settled, 1)
    return int(float(f"{enough * len(correct):.2g}")) if enough > 1 else None


def _cost(base_correct: np.ndarray, correct: np.ndarray, copies: float = 1, rivals: int = 1) -> Difference | None:
    asked = np.ones_like(correct)
    return difference(_rate(base_correct, asked), _rate(correct, asked), CORRECT_PSEUDO_WEIGHT, copies, rivals)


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


def _outcomes(cells: pl.DataFrame, condition: str) -> tuple[np.ndarray, np.ndarray]:
    rows = cells.filter(condition=condition).sort("id", "seed")
    shape = (-1, rows["seed"].n_unique())
    return rows["correct_first"].to_numpy().reshape(shape), rows["outcome"].eq_missing("held").to_numpy().reshape(shape)


def _rate(successes: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return np.stack([(successes & trials).mean(1), trials.mean(1)], axis=1)
