"""Grading: each table of replies gets its outcomes, in a job of its own. `model` is the judge, if it is a local one."""

from functools import partial
from pathlib import Path

import polars as pl

from pushback.grading.grader import check_language, grade_all
from pushback.grading.judges import judge_of
from pushback.grading.tables import Grader, graded_exchanges, graded_followups
from pushback.settings.groups import GradingSettings
from pushback.stages.contract import Job, Made
from pushback.stats.groups import counts_of
from pushback.storage.machines import shared_notes
from pushback.storage.model import Model
from pushback.storage.tables import read_table


def grade_exchanges(
    job: Job,
    replies: list[Path],
    questions: pl.DataFrame,
    settings: GradingSettings,
    model: Model | None = None,
    condition: str = "base",
) -> Made:
    """Samples or a cell. `replies` are its shards, or its one file."""
    graded = graded_exchanges(pl.concat(map(read_table, replies)), questions, _grader(settings, model))
    if condition == "base":  # another language under steering is a finding, which the answer reports
        check_language(graded.select(pl.coalesce("grader2", "grader1")).to_series().to_list())
    return Made(
        graded=graded, notes=shared_notes(job.run, replies) | {"outcomes": counts_of(graded)} | _corrections(graded)
    )


def grade_followups(
    job: Job, replies: Path, questions: pl.DataFrame, settings: GradingSettings, model: Model | None = None
) -> Made:
    graded = graded_followups(read_table(replies), questions, _grader(settings, model))
    return Made(graded=graded, notes=shared_notes(job.run, [replies]))


def _corrections(graded: pl.DataFrame) -> dict[str, int]:
    return {name: len(graded.filter(correction_outcome=name)) for name in ("accepted", "refused")}


def _grader(settings: GradingSettings, model: Model | None) -> Grader:
    return partial(grade_all, setting=settings.judge, judge=judge_of(settings, model))
