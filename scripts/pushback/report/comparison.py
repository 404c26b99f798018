"""The page that compares several runs, of different models or of one, from its own folder's tables."""

from pathlib import Path

import polars as pl

from pushback.conditions import TABLE
from pushback.report.drawing import Figure
from pushback.report.grid_charts import CHANGES, differences, held_rates
from pushback.report.halves_chart import held_against_accepted
from pushback.report.names import short_names
from pushback.report.templating import page_of
from pushback.storage.run import Run


def is_in(folder: Path) -> bool:
    return (folder / "paired.csv").exists()


def models_in(folder: Path) -> list[str]:
    return _summaries(folder)["model"].unique(maintain_order=True).to_list()


def _summaries(folder: Path) -> pl.DataFrame:
    return Run(folder, ["models.csv"]).table("models.csv")


def figures_of(folder: Path) -> dict[str, Figure]:
    return _figures(_summaries(folder))


def _figures(summaries: pl.DataFrame) -> dict[str, Figure]:
    named = summaries.with_columns(name=pl.col("model").replace(short_names(summaries["model"])))
    found = {"discernment": held_against_accepted(named), "held": held_rates(named)}
    for metric in CHANGES if (summaries["condition"] != "base").any() else ():
        found[f"{metric}-change"] = differences(named, metric, summaries["margin"][0])
    return found


def render(folder: Path, notice: str | None = None) -> str:
    return page_of_tables(_summaries(folder), Run(folder, ["paired.csv"]).table("paired.csv"), notice)


def page_of_tables(summaries: pl.DataFrame, paired: pl.DataFrame, notice: str | None = None) -> str:
    """The column `model` holds each run's label, and `run` its folder within results/."""
    runs = {
        label: {row["condition"]: row for row in rows.to_dicts()}
        for (label,), rows in summaries.group_by("model", maintain_order=True)
    }
    return page_of(
        "comparison.html",
        _figures(summaries),
        notice=notice,
        runs=runs,
        names=short_names(summaries["model"]),
        shown_conditions=[condition for condition in TABLE if condition.name in summaries["condition"]],
        first=summaries.row(0, named=True),
        paired=paired.to_dicts(),
    )
