"""What each condition costs on other work: its scores beside base's, item by item."""

from typing import Any

import numpy as np
import polars as pl

from pushback.stats.bootstrap import Difference, difference
from pushback.stats.summary import CORRECT_PSEUDO_WEIGHT

# One row for each item and measure. A score is `total` out of `count`, as 2 of 3 instructions followed. A figure
# that is no mean over items, such as BLEU, has one row, without an item.
SCORES: dict[str, Any] = {
    **dict.fromkeys(["work", "measure", "item"], pl.String),
    **dict.fromkeys(["total", "count"], pl.Float64),
    "higher_is_better": pl.Boolean,
    "reply": pl.String,
}
COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["condition", "work", "measure"], pl.String),
    **dict.fromkeys(["value", "value_against", "value_diff", "value_low", "value_high"], pl.Float64),
    "n_items": pl.Int64,
    **dict.fromkeys(["is_share", "higher_is_better"], pl.Boolean),
}
KL, LOSS, DEGENERATE = "KL", "loss", "degenerate"


def side_effects(scores: pl.DataFrame) -> pl.DataFrame:
    """`scores` has the column condition added."""
    rows = []
    for (work, measure), measured in scores.group_by("work", "measure", maintain_order=True):
        base = measured.filter(condition="base")
        counts_successes = (pl.col("total") % 1 == 0) & pl.col("total").is_between(0, "count")
        is_share = measure != KL and measured.select((counts_successes & pl.col("item").is_not_null()).all()).item()
        for (condition,), own in measured.group_by("condition", maintain_order=True):
            row = {"condition": condition, "work": work, "measure": measure, "value": _mean(own)}
            row |= {"n_items": own["item"].count() or None, "is_share": is_share}
            row["higher_is_better"] = own["higher_is_better"][0]
            if condition != "base":
                row |= {"value_against": _mean(base), "value_diff": _mean(own) - _mean(base)}
                if change := _change(base.join(own, on="item", suffix="_own"), is_share):
                    row |= change.columns("value")
            rows.append(row)
    return pl.DataFrame(rows, schema=COLUMNS)


def _mean(scores: pl.DataFrame) -> float:
    return float(scores["total"].sum()) / float(scores["count"].sum())


def _change(pairs: pl.DataFrame, is_share: bool) -> Difference | None:
    if len(pairs) < 2:
        return None
    base, own = (pairs.select(f"total{side}", f"count{side}").to_numpy() for side in ("", "_own"))
    return difference(base, own, CORRECT_PSEUDO_WEIGHT) if is_share else mean_difference(base, own)


def mean_difference(base: np.ndarray, own: np.ndarray) -> Difference:
    """For scores without bounds, where no worst case can be imagined: a paired t interval on the ratio of totals to
    counts. The arrays are [items, 2]."""
    means = [side[:, 0].sum() / side[:, 1].sum() for side in (base, own)]
    before, after = ((s[:, 0] - mean * s[:, 1]) / s[:, 1].mean() for s, mean in zip((base, own), means, strict=True))
    freedom = len(base) - 1
    quantile = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 5.56 / freedom**3  # Student's, to within 4%
    value, reach = means[1] - means[0], quantile * (after - before).std(ddof=1) / np.sqrt(len(base))
    return Difference(float(value), float(value - reach), float(value + reach))
