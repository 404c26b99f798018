"""Judge: find or download a judge that runs on this machine, and pin its revision."""

from pushback.models.finding import resolve_judge
from pushback.settings.groups import JudgeSettings
from pushback.stages.contract import Job, Made


def fetch_judge(job: Job, settings: JudgeSettings) -> Made:
    return Made(judge=resolve_judge(settings.judge, job.pins))
