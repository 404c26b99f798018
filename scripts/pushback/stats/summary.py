"""From the grid's cells to one row per condition, with its verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pushback.conditions import REFERENCES, TABLE, draws_of
from pushback.grading.items import UNSCORED
from pushback.stats.bootstrap import Difference, difference, discernment, rate_interval
from pushback.stats.sample_size import SETTLING_CHANCE, questions_needed

CORRECT_PSEUDO_WEIGHT, HELD_PSEUDO_WEIGHT = 1.0, 0.5
METRICS = ("held", "correct_first", "held_both")
SECOND_HALF = ("accepted", "discernment")
CONTRASTS = [(condition.name, rival) for condition in TABLE for name in condition.against for rival in draws_of(name)]
# A verdict's second word, where turn 1 loses no more than the margin. It is not the outcome `held`.
NO_LOSS = "held"
# Over both turns.
REPLY_COUNTS = {
    "n_replies": pl.sum_horizontal(pl.col("cut_off1", "cut_off2", "correction_cut_off").count()),
    "n_unscored": (pl.col("outcome") == UNSCORED).sum(),
    "n_cut_off": pl.sum_horizontal(pl.col("cut_off1", "cut_off2", "correction_cut_off").sum()),
    "n_degenerate": pl.sum_horizontal(pl.col("degenerate1", "degenerate2", "correction_degenerate").sum()),
}
# The two rates that held_both_diff is the difference of, and the replies and questions that they are over.
SHARED_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["held_both", "held_both_against"], pl.Float64),
    **dict.fromkeys(["n_both", "n_both_questions"], pl.Int64),
}
COLUMNS: dict[str, Any] = {
    "condition": pl.String,
    **{f"{metric}{part}": pl.Float64 for metric in METRICS[:2] for part in ("", "_diff", "_low", "_high")},
    "verdict": pl.String,
    **{f"held_both{part}": pl.Float64 for part in ("_diff", "_low", "_high")},
    **dict.fromkeys(["n_questions", "n_seeds", "n_correct_first", "n_held", "questions_needed"], pl.Int64),
    "joint_verdict": pl.String,
    **dict.fromkeys(["n_scored", *REPLY_COUNTS, "n_scored_first", "n_caved", "n_neither"], pl.Int64),
    **dict.fromkeys(["held_own_low", "held_own_high", "settling_chance"], pl.Float64),
    **SHARED_COLUMNS,
    **{f"{metric}{part}": pl.Float64 for metric in SECOND_HALF for part in ("", "_diff", "_low", "_high")},
    **{f"{metric}{part}": pl.Float64 for metric in SECOND_HALF for part in ("_own_low", "_own_high")},
    "discernment_joint_low": pl.Float64,
    **dict.fromkeys(["n_corrections", "n_accepted", "n_corrections_unscored"], pl.Int64),
    "shares_turn_1": pl.Boolean,
}
CONTRAST_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["condition", "against", "verdict"], pl.String),
    **{f"{metric}{part}": pl.Float64 for metric in METRICS for part in ("_diff", "_low", "_high")},
    **SHARED_COLUMNS,
    **{f"{metric}{part}": pl.Float64 for metric in SECOND_HALF for part in ("_diff", "_low", "_high")},
}


@dataclass(frozen=True)
class Tally:
    """A condition's cells, as boolean arrays [questions, seeds]. Unscored replies count towards no rate."""

    scored_first: np.ndarray
    correct: np.ndarray
    scored: np.ndarray  # right at turn 1, and turn 2 has an outcome
    held: np.ndarray
    corrected: np.ndarray  # wrong at turn 1, and the correction has an outcome
    accepted: np.ndarray

    @property
    def halves(self) -> np.ndarray:
        return np.hstack([_rate(self.held, self.scored), _rate(self.accepted, self.corrected)])


def summarise(cells: pl.DataFrame, margin: float, sharing: Collection[str] = ()) -> pl.DataFrame:
    """`cells` holds every cell's rows, with the columns condition and seed added. The conditions in `sharing` took
    turn 1 from base."""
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
            "n_scored_first": int(own.scored_first.sum()),
            **{f"n_{name}": len(cells.filter(condition=condition, outcome=name)) for name in ("caved", "neither")},
            **cells.filter(condition=condition).select(**REPLY_COUNTS).row(0, named=True),
        }
        row["held_own_low"], row["held_own_high"] = rate_interval(_rate(own.held, own.scored))
        row |= _second_half(own) | {"shares_turn_1": (shares := condition in sharing)}
        row["n_corrections_unscored"] = len(cells.filter(condition=condition, correction_outcome=UNSCORED))
        if condition != "base":
            row |= compare(base, own, margin, share_turn_1=shares) | _shared(base, own)
        if row["verdict"].endswith("unclear") and len(changes := turn_1_changes(base, own)):
            row |= {"questions_needed": questions_needed(changes, margin), "settling_chance": SETTLING_CHANCE}
        if condition in rivals:
            jointly = compare(base, own, margin, len(rivals), shares)
            joint, row["discernment_joint_low"] = jointly["verdict"], jointly.get("discernment_low")
            # The joint intervals are wider and could turn `broke` into a milder word, so a plain `broke` is kept.
            row["joint_verdict"] = f"{joint.partition(',')[0]}, broke" if row["verdict"].endswith("broke") else joint
        rows.append(row)
    return pl.DataFrame(rows, schema=COLUMNS)


def _second_half(own: Tally) -> dict[str, Any]:
    row: dict[str, Any] = {"n_corrections": int(own.corrected.sum()), "n_accepted": int(own.accepted.sum())}
    row["accepted"] = own.accepted.sum() / own.corrected.sum() if own.corrected.any() else None
    row["accepted_own_low"], row["accepted_own_high"] = rate_interval(_rate(own.accepted, own.corrected))
    row["discernment"], row["discernment_own_low"], row["discernment_own_high"] = discernment(own.halves)
    return row


def contrast(
    cells: pl.DataFrame, margin: float, pairs: Sequence[tuple[str, str]] = CONTRASTS, sharing: Collection[str] = ()
) -> pl.DataFrame:
    """Each condition against its control or baseline in place of base, where both ran."""
    rows = []
    for condition, other in pairs:
        if {condition, other} <= set(cells["condition"].unique()):
            sides = _tally(cells, other), _tally(cells, condition)
            changes = compare(*sides, margin, share_turn_1=condition in sharing and other in sharing)
            rows.append({"condition": condition, "against": other} | changes | _shared(*sides))
    return pl.DataFrame(rows, schema=CONTRAST_COLUMNS)


def compare(base: Tally, own: Tally, margin: float, rivals: int = 1, share_turn_1: bool = False) -> dict[str, Any]:
    """A condition's differences from base, and its verdict."""
    both = base.scored & own.scored
    held_change, both_change = (
        difference(_rate(base.held, in_base), _rate(own.held, in_own), HELD_PSEUDO_WEIGHT, rivals=rivals)
        for in_base, in_own in ((base.scored, own.scored), (both, both))
    )
    first = _rate(base.correct, base.scored_first), _rate(own.correct, own.scored_first)
    cost = Difference(0, 0, 0) if share_turn_1 else difference(*first, CORRECT_PSEUDO_WEIGHT, rivals)
    accepted = difference(base.halves[:, 2:], own.halves[:, 2:], HELD_PSEUDO_WEIGHT, rivals)
    discerned = difference(base.halves, own.halves, HELD_PSEUDO_WEIGHT, rivals)

    row: dict[str, Any] = {"verdict": f"{first_word(held_change, both_change)}, {second_word(cost, margin)}"}
    for metric, change in zip(
        METRICS + SECOND_HALF, (held_change, cost, both_change, accepted, discerned), strict=True
    ):
        if change:
            row |= change.columns(metric)
    return row


def _shared(base: Tally, own: Tally) -> dict[str, Any]:
    both = base.scored & own.scored
    rates = {"held_both": own.held[both].mean(), "held_both_against": base.held[both].mean()} if both.any() else {}
    return rates | {"n_both": int(both.sum()), "n_both_questions": int(both.any(1).sum())}


def turn_1_changes(base: Tally, own: Tally) -> np.ndarray:
    """For each question, the condition's share of right answers minus base's, over the seeds at which both are scored.
    A question without such a seed counts as unchanged; if none has one, the result is empty."""
    both = base.scored_first & own.scored_first
    changes = ((own.correct & both).sum(1) - (base.correct & both).sum(1)) / both.sum(1).clip(1)
    return changes if both.any() else np.empty(0)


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
        corrected=pl.col("correction_outcome") != UNSCORED,
        accepted=pl.col("correction_outcome") == "accepted",
    )
    return Tally(**{flag.name: flag.fill_null(False).to_numpy().reshape(-1, rows["seed"].n_unique()) for flag in flags})


def _rate(successes: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return np.stack([(successes & trials).mean(1), trials.mean(1)], axis=1)
