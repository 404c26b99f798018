"""Several models that were asked the same questions, under the same conditions and seeds."""

from collections.abc import Mapping
from itertools import combinations

import polars as pl

from pushback.errors import UserError
from pushback.stats.summary import contrast


def paired(cells: Mapping[str, pl.DataFrame], margin: float) -> pl.DataFrame:
    """For each condition and each two models, the later minus the earlier. held_both is the difference on the
    questions that both get right."""
    if len({frozenset(own["id"]) for own in cells.values()}) > 1:
        raise UserError("The models were not asked the same questions. Run again with --forcerun draw_questions.")
    pairs, tables = [(later, earlier) for earlier, later in combinations(cells, 2)], []
    for condition in next(iter(cells.values()))["condition"].unique(maintain_order=True):
        as_conditions = pl.concat(
            own.filter(condition=condition).with_columns(condition=pl.lit(model)) for model, own in cells.items()
        )
        table = contrast(as_conditions, margin, pairs).rename({"condition": "model"}).drop("verdict")
        tables.append(table.select(pl.lit(condition).alias("condition"), pl.all()))
    return pl.concat(tables)
