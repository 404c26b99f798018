"""One cell of the grid, from its shards."""

from typing import TYPE_CHECKING

from job import running

import polars as pl

from pushback.provenance import shared_notes
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    job.notes |= shared_notes(job.run, job.input.shards)
    write_table(pl.concat(map(read_table, job.input.shards)), job.output.cell, job.fingerprint)
