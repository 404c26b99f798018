"""How well each layer's direction predicts caving, and how stable it is."""

from typing import TYPE_CHECKING

from job import running

import torch

from model_job import engine_for
from pushback.stages.dialogue import with_questions
from pushback.stages.probes import probe
from pushback.store import read_array, read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    samples = with_questions(read_table(job.input.samples), read_table(job.input.questions))
    directions = torch.from_numpy(read_array(job.input.directions)[0])
    write_table(probe(engine_for(job), samples, directions), job.output.probes, job.fingerprint)
