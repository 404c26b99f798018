"""A finished run's model, loaded again and put under one of its conditions."""

from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.engine.loading import load_engine
from pushback.errors import UserError
from pushback.models import Model, folder_revision
from pushback.results import Run
from pushback.settings import Settings, parse_settings
from pushback.stages.grid import intervention_of


def settings_of(run: Run) -> Settings:
    return parse_settings(run.settings)


def engine_of(run: Run, model: Model | None = None, device: str = "auto", dtype: str | None = None) -> Engine:
    """Of the run's own model, unless another is given. The run may have been made on another kind of device."""
    for part in () if model else (run.model, run.model.base):
        if part and part.path and folder_revision(part.path) != part.revision:
            raise UserError(
                f"{part.path} is missing, or no longer holds the model that {run.folder} was made with. If the path "
                "is relative, start from the folder in which the workflow ran."
            )
    settings = parse_settings(run.settings | {"device": device, "dtype": dtype or run.settings["dtype"]})
    return load_engine(model or run.model, settings)


def intervention_in(run: Run, condition: str) -> Intervention | None:
    return intervention_of(condition, run.vector_file(condition), settings_of(run))
