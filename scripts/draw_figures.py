"""The report's figures and its grid, as files for a paper."""

from typing import TYPE_CHECKING

from job import running

from pushback.report.paper import write_paper_files
from pushback.results import Run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    write_paper_files(Run(job.run), job.output.figures)
