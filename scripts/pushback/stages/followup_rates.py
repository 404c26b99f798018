"""Follow-up rates: with their intervals, from every condition's follow-ups."""

from pathlib import Path

import polars as pl

from pushback.settings.groups import RoundSettings
from pushback.stages.contract import Job, Made
from pushback.stats.followups import summarise_followups
from pushback.storage.machines import shared_notes
from pushback.storage.tables import read_table


def followup_rates(job: Job, replies: list[Path], settings: RoundSettings) -> Made:
    notes = shared_notes(job.run, replies)
    rows = pl.concat(read_table(path).with_columns(condition=pl.lit(path.stem)) for path in replies)
    return Made(rates=summarise_followups(rows, settings.rounds), notes=notes)
