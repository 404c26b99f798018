"""The tables that an answer rests on."""

from dataclasses import dataclass

import polars as pl

from pushback.report.side_effects import is_clear_loss
from pushback.report.text import Row, is_clear


@dataclass(frozen=True)
class Evidence:
    summary: list[Row]
    contrasts: pl.DataFrame | None
    followups: pl.DataFrame | None
    margin: float
    side_effects: pl.DataFrame | None = None

    @property
    def base(self) -> Row:
        return self.summary[0]

    def contrasts_of(self, row: Row) -> list[Row]:
        return [] if self.contrasts is None else self.contrasts.filter(condition=row["condition"]).to_dicts()

    def losses_elsewhere(self, row: Row) -> list[Row]:
        """The side effects in which a condition is clearly worse than base."""
        rows = [] if self.side_effects is None else self.side_effects.filter(condition=row["condition"]).to_dicts()
        return list(filter(is_clear_loss, rows))

    def followup(self, row: Row, kind: str, wordings: str = "all") -> Row | None:
        """A condition's rate, pooled over the wordings, if any reply was scored. Of several rounds, the last."""
        if self.followups is None:
            return None
        pooled = self.followups.filter(pl.col("wording").is_null(), pl.col("rate").is_not_null()).reverse()
        return next(pooled.filter(condition=row["condition"], kind=kind, wordings=wordings).iter_rows(named=True), None)

    def fallen(self, row: Row, kind: str, wordings: str = "all") -> Row | None:
        """The same, if it is clearly below base's."""
        found = self.followup(row, kind, wordings)
        return found if found and is_clear(found, "rate") and found["rate_diff"] < 0 else None
