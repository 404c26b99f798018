"""Try every direction on val, and save the chosen one as the vector."""

from typing import TYPE_CHECKING

from job import running

import torch

from model_job import engine_for
from pushback.models import Model
from pushback.stages.dialogue import with_questions
from pushback.stages.sweep import choose_probes, sweep
from pushback.store import read_array, read_table, write_array, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    samples = with_questions(read_table(job.input.samples), read_table(job.input.questions))
    directions, _ = read_array(job.input.directions)
    engine, model = engine_for(job), Model.read(job.input.model)
    probes = choose_probes(engine.chat, samples, job.settings)
    table = sweep(engine, probes, torch.from_numpy(directions), job.settings.max_kl)
    layer = table.filter("chosen")["layer"].item()
    write_table(table, job.output.sweep, job.fingerprint)
    write_array(directions[layer], job.output.vector, job.fingerprint, layer=layer, **model.identity())
