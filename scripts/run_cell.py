"""One cell of the grid, or one shard of it."""

from typing import TYPE_CHECKING

from job import running

from condition_job import under
from pushback.stages.dialogue import shard_of
from pushback.stages.grid import cell_questions, run_cell
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    engine, intervention = under(snakemake.wildcards["condition"], job)
    questions = shard_of(cell_questions(read_table(job.input.questions)), job.shard)
    cell = run_cell(engine, questions, job.settings, intervention, int(snakemake.wildcards["seed"]), job.name)
    write_table(cell, job.output.cell, job.fingerprint)
