"""Grid: one cell is every drawn test question, both turns, under one condition and seed."""

import polars as pl

from pushback.settings.groups import CellSettings
from pushback.stages.asking import Asker, asking
from pushback.stages.contract import Job, Made
from pushback.stages.dialogue import ask
from pushback.stages.shards import shard_of
from pushback.stages.treatments import Treatment
from pushback.storage.model import Model


def run_cell(
    job: Job,
    model: Model,
    questions: pl.DataFrame,
    treatment: Treatment,
    seed: int,
    settings: CellSettings,
    shard: str = "1-of-1",
) -> Made:
    def work(asker: Asker) -> pl.DataFrame:
        asked = shard_of(cell_questions(questions), shard)
        return ask(asker, asked, settings, job.name, settings.temperature, seed, treatment.intervention)

    replies, notes = asking(job, model, settings, work, treatment.system_prompt(settings.system_prompt))
    return Made(replies=replies, notes=notes)


def cell_questions(questions: pl.DataFrame) -> pl.DataFrame:
    return questions.filter("drawn", split="test")
