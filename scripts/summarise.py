"""Rates, intervals and verdicts, from every cell."""

from typing import TYPE_CHECKING

from job import running

from pushback.provenance import shared_notes
from pushback.stats.summary import contrast, summarise
from pushback.store import read_cells, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    job.notes |= shared_notes(job.run, job.input.cells)
    cells = read_cells(job.input.cells)
    write_table(summarise(cells, job.settings.margin), job.output.summary, job.fingerprint)
    write_table(contrast(cells, job.settings.margin), job.output.contrasts, job.fingerprint)
