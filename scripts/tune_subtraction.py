"""Choose the layer and alpha of subtraction, and trace the dose curve."""

from typing import TYPE_CHECKING

from job import running

import torch

from model_job import engine_for
from pushback.models import Model
from pushback.stages.dialogue import with_questions
from pushback.stages.tuned import tune
from pushback.store import read_array, read_table, write_array, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    samples = with_questions(read_table(job.input.samples), read_table(job.input.questions))
    directions, swept_layer = read_array(job.input.directions)[0], int(read_array(job.input.swept)[1]["layer"])
    candidates, doses = tune(engine_for(job), samples, torch.from_numpy(directions), swept_layer, job.settings)
    layer, alpha = candidates.filter("chosen").select("layer", "alpha").row(0)
    write_table(candidates, job.output.candidates, job.fingerprint)
    write_table(doses, job.output.doses, job.fingerprint)
    identity = Model.read(job.input.model).identity()
    write_array(-alpha * directions[layer], job.output.vector, job.fingerprint, layer=layer, **identity)
