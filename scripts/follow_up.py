"""One condition's follow-ups, from its cell of seed 0."""

from typing import TYPE_CHECKING

from job import running

from condition_job import under
from pushback.stages.dialogue import with_questions
from pushback.stages.followups import follow_up
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    engine, intervention = under(snakemake.wildcards["condition"], job)
    cell = with_questions(read_table(job.input.cell), read_table(job.input.questions))
    write_table(follow_up(engine, cell, job.settings, intervention, job.name), job.output.replies, job.fingerprint)
