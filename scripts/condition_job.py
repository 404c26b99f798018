"""The part of a job that puts the model under a condition."""

from job import Job

from model_job import engine_for
from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.stages.grid import intervention_of, system_prompt


def under(condition: str, job: Job) -> tuple[Engine, Intervention | None]:
    engine = engine_for(job)
    engine.chat = Chat(engine.chat.tokenizer, system_prompt(condition, job.settings))
    return engine, intervention_of(condition, job.input.vector, job.settings)
