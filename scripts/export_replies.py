"""A blind sample of the run's replies, for the user to label."""

from typing import TYPE_CHECKING

from job import running

import polars as pl

from pushback.labelling import export, graded_replies
from pushback.store import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    replies = graded_replies(pl.concat(map(read_table, job.input.replies)), read_table(job.input.questions))
    path = export(replies, job.settings.n_labels, job.run)
    print(f"Fill in the label column of {path}, then run again with labels={path} among your settings.")
