"""The part of a job that only those that run the model need."""

import functools

from job import Job

from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.models import Model


@functools.cache
def engine_for(job: Job, trains: bool = False) -> Engine:
    engine = load_engine(Model.read(job.input.model), job.settings, trains)
    job.notes |= engine.describe()
    return engine
