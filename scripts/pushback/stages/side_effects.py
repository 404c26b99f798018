"""Side effects: with their intervals, from every condition's scores on chats and tasks."""

from pathlib import Path

import polars as pl

from pushback.stages.contract import Job, Made
from pushback.stats.side_effects import side_effects
from pushback.storage.machines import shared_notes
from pushback.storage.tables import read_table


def summarise_side_effects(job: Job, chats: list[Path], tasks: list[Path] | None = None) -> Made:
    files = [*chats, *(tasks or [])]
    notes = shared_notes(job.run, files)
    scores = pl.concat(read_table(file).with_columns(condition=pl.lit(file.stem)) for file in files)
    return Made(effects=side_effects(scores), notes=notes)
