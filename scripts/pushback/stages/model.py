"""Model: find or download it, and pin its revision."""

from pathlib import Path

from pushback.models.finding import resolve
from pushback.settings.groups import ModelSettings
from pushback.stages.contract import Job, Made


def fetch_model(job: Job, settings: ModelSettings, toy: Path | None = None) -> Made:
    model = resolve(settings.model, settings.revision, settings.base_model, str(toy) if toy else None, job.pins)
    # Without the run's name in it, the file is the same in every run of this toy.
    return Made(model=model.model_copy(update={"path": toy.name}) if toy else model)
