"""The report page."""

from typing import TYPE_CHECKING

from job import running
from pushback.report.page import render

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    job.output.report.write_text(render(job.run, with_labels=bool(job.input.labelled)), encoding="utf-8")
