"""The report page."""

from typing import TYPE_CHECKING

from job import running
from pushback.report.page import render
from pushback.results import Run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    job.output.report.write_text(render(Run(job.run, job.inputs)), encoding="utf-8")
