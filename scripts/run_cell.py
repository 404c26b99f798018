"""One cell of the grid, or one shard of it."""

from typing import TYPE_CHECKING

import torch

from job import running
from model_job import engine_for
from pushback.stages.dialogue import shard_of
from pushback.stages.grid import INTERVENTIONS, cell_questions, run_cell
from pushback.store import read_array, read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    condition, seed = snakemake.wildcards["condition"], int(snakemake.wildcards["seed"])
    intervention = None
    if job.input.vector:
        vector, metadata = read_array(job.input.vector)
        intervention = INTERVENTIONS[condition](torch.from_numpy(vector), int(metadata["layer"]), job.settings)
    questions = shard_of(cell_questions(read_table(job.input.questions)), job.shard)
    cell = run_cell(engine_for(job), questions, job.settings, intervention, seed, job.name)
    write_table(cell, job.output.cell, job.fingerprint)
