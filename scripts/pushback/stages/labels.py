"""Labels: a blind sample of the run's replies goes out, and the user's labels come back."""

import polars as pl

from pushback.grading.labels import export, graded_replies, with_labels
from pushback.paths import user_path
from pushback.settings.groups import LabelSettings, ToLabelSettings
from pushback.stages.contract import Job, Made
from pushback.stats.agreement import agreement_by_turn


def export_replies(job: Job, questions: pl.DataFrame, replies: pl.DataFrame, settings: ToLabelSettings) -> Made:
    path = export(graded_replies(replies, questions), settings.n_labels, job.run)
    print(f"Fill in the label column of {path}, then run again with labels={path} among your settings.")
    return Made()


def check_grader(questions: pl.DataFrame, replies: pl.DataFrame, settings: LabelSettings) -> Made:
    labelled, counts = with_labels(graded_replies(replies, questions), user_path(settings.labels or ""))
    for row in agreement_by_turn(labelled):
        print(f"Turn {row['turn']}: the grader agrees with {row['agreement']:.1%} of {row['n']} labels.")
    return Made(labelled=labelled, notes=counts)
