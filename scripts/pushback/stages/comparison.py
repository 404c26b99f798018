"""Comparison: every model's summary, their paired differences, and the page of both."""

from pathlib import Path

import polars as pl

from pushback.report.comparison import page_of_tables
from pushback.settings.groups import VerdictSettings
from pushback.stages.contract import Made
from pushback.stats.comparison import paired
from pushback.storage.run import Run


def compare_models(summaries: list[Path], settings: VerdictSettings) -> Made:
    runs = [Run(summary.parent, [summary.name]) for summary in summaries]
    named = [
        run.summary.with_columns(model=pl.lit(run.model.name), run=pl.lit(run.folder.name), margin=settings.margin)
        for run in runs
    ]
    models = pl.concat(named, how="vertical_relaxed")
    differences = paired({run.model.name: run.cells for run in runs}, settings.margin)
    return Made(models=models, paired=differences, report=page_of_tables(models, differences))
