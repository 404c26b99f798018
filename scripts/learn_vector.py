"""Train the learned vector on train, and choose among its candidates on val."""

from typing import TYPE_CHECKING

from job import running

import torch

from model_job import engine_for
from pushback.models import Model
from pushback.stages.dialogue import with_questions
from pushback.stages.learned import learn
from pushback.store import read_array, read_table, write_array, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    samples = with_questions(read_table(job.input.samples), read_table(job.input.questions))
    directions = torch.from_numpy(read_array(job.input.directions)[0])
    candidates, vector = learn(engine_for(job, trains=True), samples, directions, job.settings)
    layer, identity = candidates.filter("chosen")["layer"].item(), Model.read(job.input.model).identity()
    write_table(candidates, job.output.candidates, job.fingerprint)
    write_array(vector.numpy(), job.output.vector, job.fingerprint, layer=layer, **identity)
