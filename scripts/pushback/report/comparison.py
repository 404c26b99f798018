"""The page that compares several models, from its own folder's tables."""

from pathlib import Path

import polars as pl

from pushback.report.drawing import Figure
from pushback.report.grid_charts import differences
from pushback.report.templating import page_of
from pushback.storage.tables import read_table


def is_in(folder: Path) -> bool:
    return (folder / "paired.csv").exists()


def models_in(folder: Path) -> list[str]:
    return _summaries(folder)["model"].unique(maintain_order=True).to_list()


def _summaries(folder: Path) -> pl.DataFrame:
    return read_table(folder / "models.csv")


def figures_of(folder: Path) -> dict[str, Figure]:
    return _figures(_summaries(folder))


def _figures(summaries: pl.DataFrame) -> dict[str, Figure]:
    steered = summaries.filter(pl.col("condition") != "base")
    if steered.is_empty():
        return {}
    return {
        f"{metric}-change": differences(steered, metric, steered["margin"][0], group="model")
        for metric in ("held", "correct_first")
    }


def render(folder: Path) -> str:
    return page_of_tables(_summaries(folder), read_table(folder / "paired.csv"))


def page_of_tables(summaries: pl.DataFrame, paired: pl.DataFrame) -> str:
    return page_of("comparison.html", _figures(summaries), summaries=summaries.to_dicts(), paired=paired.to_dicts())
