"""Patch every block output of the caved pairs."""

from typing import TYPE_CHECKING

from job import running

from model_job import engine_for
from pushback.stages.dialogue import with_questions
from pushback.stages.patching import recoveries
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    samples = with_questions(read_table(job.input.samples), read_table(job.input.questions))
    table, counts = recoveries(engine_for(job), samples, job.settings)
    job.notes |= counts
    write_table(table, job.output.patching, job.fingerprint)
