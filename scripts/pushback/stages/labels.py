"""Labels: a blind sample of the run's replies goes out, and the user's labels come back."""

from pathlib import Path

import polars as pl

from pushback.grading.labels import LABEL_COLUMNS, export, graded_replies, read_labels, replies_of, with_labels
from pushback.paths import user_path
from pushback.settings.groups import LabelSettings, ToLabelSettings
from pushback.stages.contract import Job, Made
from pushback.stats.agreement import agreement_by_turn
from pushback.stats.corrected import corrected_rates
from pushback.storage.tables import read_cells


def export_replies(
    job: Job,
    questions: pl.DataFrame,
    replies: pl.DataFrame,
    settings: ToLabelSettings,
    labels: pl.DataFrame | None = None,
) -> Made:
    path = export(graded_replies(replies, questions), settings.n_labels, job.run, labels)
    print(f"Fill in the label column of {path}, then run again with labels={path} among your settings.")
    return Made()


def keep_labels(settings: LabelSettings) -> Made:
    """The run's own copy, which later calls go on using."""
    if settings.labels == "none":
        return Made(labels=pl.DataFrame(schema=LABEL_COLUMNS))
    return Made(labels=read_labels(user_path(settings.labels or "")))


def check_grader(
    questions: pl.DataFrame, labels: pl.DataFrame, cells: list[Path], samples: pl.DataFrame | None = None
) -> Made:
    rows = read_cells(cells)
    exchanges = rows if samples is None else pl.concat([samples, rows], how="diagonal")
    labelled, counts = with_labels(graded_replies(exchanges, questions), labels)
    for row in agreement_by_turn(labelled):
        print(f"Turn {row['turn']}: the grader agrees with {row['agreement']:.1%} of {row['n']} labels.")
    by_condition = rows.group_by("condition", maintain_order=True)
    corrected = corrected_rates({str(name): replies_of(own, questions) for (name,), own in by_condition}, labelled)
    return Made(labelled=labelled, corrected=corrected, notes=counts)
