"""How the sweep, `tuned` and `learned` choose among their candidates."""

import polars as pl


def select(table: pl.DataFrame, max_kl: float, cost: pl.Expr) -> pl.DataFrame:
    """`table`, with the columns intact and chosen added.

    A candidate is intact if its KL is at most `max_kl`. The intact one with the lowest cost is chosen; if none is
    intact, the one with the lowest KL. Ties go to the first.
    """
    table = table.with_columns(intact=pl.col("kl") <= max_kl)
    # A zero direction changes nothing, so it would pass any guard.
    candidates = table.with_row_index().filter(pl.col("norm") > 0)
    intact = candidates.filter("intact")
    best = candidates.sort("kl", "index") if intact.is_empty() else intact.sort(cost, "index")
    return table.with_columns(chosen=pl.int_range(pl.len()) == best["index"][0])
