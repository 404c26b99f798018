"""Rates and intervals, from every condition's follow-ups."""

from typing import TYPE_CHECKING

from job import running

import polars as pl

from pushback.provenance import shared_notes
from pushback.stats.followups import summarise_followups
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    job.notes |= shared_notes(job.run, job.input.replies)
    replies = pl.concat(read_table(path).with_columns(condition=pl.lit(path.stem)) for path in job.input.replies)
    write_table(summarise_followups(replies, job.settings.rounds), job.output.summary, job.fingerprint)
