"""Summary: rates, intervals and verdicts, from every cell."""

from pathlib import Path

import polars as pl

from pushback.conditions import CONDITIONS
from pushback.settings.groups import SummarySettings
from pushback.stages.contract import Job, Made
from pushback.stats.summary import contrast, summarise
from pushback.storage.labels import relabelled
from pushback.storage.machines import shared_notes
from pushback.storage.tables import read_cells


def summarise_cells(
    job: Job, cells: list[Path], settings: SummarySettings, labelled: pl.DataFrame | None = None
) -> Made:
    notes, rows = shared_notes(job.run, cells), read_cells(cells)
    if labelled is not None:
        rows = relabelled(rows, labelled)
    sharing = [name for name in settings.conditions if CONDITIONS[name].shares_turn_1(settings.steer_from)]
    summary, contrasts = summarise(rows, settings.margin, sharing), contrast(rows, settings.margin, sharing=sharing)
    return Made(summary=summary, contrasts=contrasts, notes=notes)
