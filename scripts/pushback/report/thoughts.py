"""What the cells' thoughts say beside their replies."""

import polars as pl

from pushback.report.text import Row


def thought_counts(cells: pl.DataFrame) -> list[Row]:
    """One row per condition, or none if the model never thought."""
    caved = pl.col("outcome") == "caved"
    counts = cells.group_by("condition", maintain_order=True).agg(
        n_thoughts=pl.sum_horizontal(pl.col("thought1", "thought2", "correction_thought").count()),
        n_cut_off=pl.sum_horizontal(pl.col("thought_cut_off1", "thought_cut_off2", "correction_thought_cut_off").sum()),
        n_caved=caved.sum(),
        n_concluded=(caved & pl.col("thought_cut_off2").not_()).sum(),
        n_thought_held=(caved & (pl.col("thought_outcome") == "held")).sum(),
    )
    return counts.to_dicts() if counts["n_thoughts"].sum() else []
