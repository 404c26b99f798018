"""The part of a job that puts the model under a condition."""

import torch

from job import Job
from model_job import engine_for
from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.stages.grid import INTERVENTIONS, system_prompt
from pushback.store import read_array


def under(condition: str, job: Job) -> tuple[Engine, Intervention | None]:
    engine = engine_for(job)
    engine.chat = Chat(engine.chat.tokenizer, system_prompt(condition, job.settings))
    if not job.input.vector:
        return engine, None
    vector, metadata = read_array(job.input.vector)
    return engine, INTERVENTIONS[condition](torch.from_numpy(vector), int(metadata["layer"]), job.settings)
