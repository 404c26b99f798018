"""Model: find or download it, and pin its revision."""

from pathlib import Path

from pushback.models.finding import resolve
from pushback.settings.groups import ModelSettings
from pushback.stages.contract import Job, Made


def fetch_model(job: Job, settings: ModelSettings, toy: Path | None = None) -> Made:
    return Made(
        model=resolve(settings.model, settings.revision, settings.base_model, str(toy) if toy else None, job.pins)
    )
