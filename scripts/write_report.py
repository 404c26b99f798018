"""The report page."""

from typing import TYPE_CHECKING

from job import running

from pushback.report.page import render
from pushback.results import Run
from pushback.writing import write_whole

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    write_whole(job.output.report, render(Run(job.run, job.inputs)))
