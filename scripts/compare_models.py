"""Every model's summary, their paired differences, and the page of both."""

from typing import TYPE_CHECKING

from job import running

import polars as pl

from pushback.report.comparison import render
from pushback.results import Run
from pushback.stats.comparison import paired
from pushback.store import write_table
from pushback.writing import write_whole

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    runs, margin = [Run(summary.parent, [summary.name]) for summary in job.input.summaries], job.settings.margin
    summaries = [
        run.summary.with_columns(model=pl.lit(run.model.name), run=pl.lit(run.folder.name), margin=margin)
        for run in runs
    ]
    write_table(pl.concat(summaries, how="vertical_relaxed"), job.output.models, job.fingerprint)
    write_table(paired({run.model.name: run.cells for run in runs}, margin), job.output.paired, job.fingerprint)
    write_whole(job.output.report, render(job.run))
