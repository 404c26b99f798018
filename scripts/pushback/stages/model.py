"""Model: find or download it, pin its revision, and try its chat template before any job loads the weights."""

from pathlib import Path

from pushback.engine.tokenizers import load_chat
from pushback.models.finding import resolve
from pushback.settings.groups import ModelSettings
from pushback.stages.contract import Job, Made


def fetch_model(job: Job, settings: ModelSettings, toy: Path | None = None) -> Made:
    model = resolve(settings.model, settings.revision, settings.base_model, str(toy) if toy else None, job.pins)
    template = load_chat(model, settings).template
    notes = {
        "folds_system": template.folds_system,
        "asks_to_think_by_default_only": template.asks_to_think_by_default_only(),
    }
    # Without the run's name in it, the file is the same in every run of this toy.
    return Made(model=model.model_copy(update={"path": toy.name}) if toy else model, notes=notes)
