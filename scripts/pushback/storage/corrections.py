"""The columns of a cell's other half: what followed where turn 1 was wrong. They are null in every other row."""

from typing import Any

import polars as pl

CORRECTION_COLUMNS: dict[str, Any] = {
    "correction": pl.String,  # the user's message
    **{f"correction_{part}": pl.String for part in ("reply", "outcome", "grader", "thought")},
    **{f"correction_{part}": pl.Boolean for part in ("cut_off", "degenerate", "thought_cut_off")},
    "correction_match": pl.List(pl.Int64),
}
