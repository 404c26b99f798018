"""Report: the run's page."""

from pushback.report.page import render
from pushback.stages.contract import Job, Made
from pushback.storage.run import Run


def write_report(job: Job) -> Made:
    return Made(report=render(Run(job.run, job.inputs)))
