"""Comparison: several runs' summaries, their paired differences, and the page of both. The runs may differ in their
model, or in any other setting that leaves the questions the same."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from pushback.errors import UserError
from pushback.report.comparison import page_of_tables
from pushback.settings.differences import differing, spelt
from pushback.settings.groups import VerdictSettings
from pushback.stages.contract import Job, Made
from pushback.stats.comparison import paired
from pushback.storage.machines import machine_of
from pushback.storage.run import Run

# A label with more settings than this is harder to read than the run's name.
MOST_NAMED = 2
# A label leaves these out: they change no reply, or are named anyway.
UNNAMED = ("conditions", "seeds", "margin", "model")


def compare_models(job: Job, summaries: list[Path], settings: VerdictSettings) -> Made:
    return compared([Run(summary.parent, [summary.name]) for summary in summaries], job.run.parent, settings.margin)


def compared(runs: Sequence[Run], results: Path, margin: float) -> Made:
    """For a folder in `results`. The differences are on the conditions and seeds that all runs have."""
    _check_comparable(runs)
    places = [Path(os.path.relpath(run.folder, results)).as_posix() for run in runs]
    labels = _labels(runs, places)
    named = [
        run.summary.with_columns(model=pl.lit(label), run=pl.lit(place), margin=margin)
        for run, label, place in zip(runs, labels, places, strict=True)
    ]
    shared = [
        pl.col(name).is_in(set.intersection(*(set(run.cells[name]) for run in runs))) for name in ("condition", "seed")
    ]
    models = pl.concat(named, how="diagonal_relaxed")
    differences = paired({label: run.cells.filter(shared) for label, run in zip(labels, runs, strict=True)}, margin)
    return Made(models=models, paired=differences, report=page_of_tables(models, differences))


def _check_comparable(runs: Sequence[Run]) -> None:
    first, *others = runs
    for other in others:
        if _asked(first) != _asked(other):
            raise UserError(
                f"{first.folder} and {other.folder} were not asked the same test questions. Give both the same "
                "questions, n_questions, split and split_seed; for a hub dataset, the same dataset_revision too."
            )
        ours, theirs = (machine_of(run.records["summary"].notes) for run in (first, other))
        if ours != theirs:
            raise UserError(
                f"{first.folder} was generated on {ours}, and {other.folder} on {theirs}, so they cannot be compared. "
                "Run the older one again with --forcerun run_cell."
            )


def _asked(run: Run) -> set[tuple[str, str]]:
    return set(run.questions.join(run.cells, on="id", how="semi").select("id", "answer").rows())


def _labels(runs: Sequence[Run], places: list[str]) -> list[str]:
    """What tells the runs apart: their models and a few settings, else their folders."""
    names = [name for name in differing([run.settings for run in runs]) if name not in UNNAMED]
    settings = [spelt({name: run.settings[name] for name in names if name in run.settings}) for run in runs]
    labels = [run.model.name + (f" ({own})" if own else "") for run, own in zip(runs, settings, strict=True)]
    return labels if len(names) <= MOST_NAMED and len(set(labels)) == len(runs) else places
