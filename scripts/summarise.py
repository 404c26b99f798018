"""Rates, intervals and verdicts, from every cell."""

from typing import TYPE_CHECKING

import polars as pl

from job import running
from pushback.provenance import shared_notes
from pushback.stats.summary import summarise
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    job.notes |= shared_notes(job.run, job.input.cells)
    cells = pl.concat(
        read_table(path).with_columns(condition=pl.lit(path.parent.name), seed=int(path.stem.removeprefix("seed-")))
        for path in job.input.cells
    )
    write_table(summarise(cells, job.settings.margin), job.output.summary, job.fingerprint)
