"""Figures: the report's charts and its grid, as files for a paper."""

from pathlib import Path

from pushback.report.paper import write_paper_files
from pushback.stages.contract import Job, Made
from pushback.storage.run import Run


def draw_figures(job: Job, figures: Path) -> Made:
    write_paper_files(Run(job.run), figures)
    return Made()
