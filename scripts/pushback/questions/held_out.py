"""Which of the pool's questions the cells ask."""

from typing import Literal

import polars as pl


def cell_questions(questions: pl.DataFrame, n_test: int | Literal["all"] | None = None) -> pl.DataFrame:
    """In rank order, so that a larger `n_test` keeps those of a smaller one."""
    held_out = questions.filter(split="test")
    return held_out.filter("drawn") if n_test is None else held_out if n_test == "all" else held_out.head(n_test)
