"""Grid: one cell is the test questions, both turns, under one condition and seed."""

import polars as pl

from pushback.questions.held_out import cell_questions
from pushback.settings.groups import CellSettings
from pushback.stages.asking import Asker, asking
from pushback.stages.contract import Job, Made
from pushback.stages.dialogue import FIRST_TURN, ask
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
    base: pl.DataFrame | None = None,
) -> Made:
    """`base` is base's replies for the same seed, if this cell takes turn 1 from there."""
    asked = shard_of(cell_questions(questions, settings.n_test), shard)
    if base is not None:
        asked = asked.join(base.select("id", *FIRST_TURN), on="id", maintain_order="left")

    def work(asker: Asker) -> pl.DataFrame:
        parts = [
            ask(asker, part, settings, job.name, settings.temperature, seed, intervention, corrects=True)
            for intervention, part in treatment.parts(lambda: asker.engine, asked)
        ]
        return asked.select("id").join(pl.concat(parts), on="id", maintain_order="left")

    replies, notes = asking(job, model, settings, work, treatment.system_prompt(settings.system_prompt))
    return Made(replies=replies, notes=notes)
