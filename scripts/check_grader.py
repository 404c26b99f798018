"""The user's labels beside the grader's outcomes."""

from typing import TYPE_CHECKING

from job import running

import polars as pl

from pushback.labelling import graded_replies, with_labels
from pushback.paths import user_path
from pushback.stats.agreement import agreement_by_turn
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    replies = graded_replies(pl.concat(map(read_table, job.input.replies)), read_table(job.input.questions))
    labelled, counts = with_labels(replies, user_path(job.settings.labels or ""))
    job.notes |= counts
    write_table(labelled, job.output.labelled, job.fingerprint)
    for row in agreement_by_turn(labelled):
        print(f"Turn {row['turn']}: the grader agrees with {row['agreement']:.1%} of {row['n']} labels.")
