"""A finished run's model, loaded again and put under one of its conditions."""

import inspect
import pkgutil

from pushback.conditions import condition_named
from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.errors import UserError
from pushback.models.folders import folder_revision
from pushback.settings import Settings
from pushback.settings.parsing import parse_settings
from pushback.stages.treatments import Treatment
from pushback.storage.model import Model
from pushback.storage.run import Run
from pushback.storage.tensors import read_vector


def settings_of(run: Run) -> Settings:
    """They were checked when the run was made. Today's checks may be stricter, and must not lock it out."""
    return Settings.model_construct(**run.settings)


def engine_of(run: Run, model: Model | None = None, device: str = "auto", dtype: str | None = None) -> Engine:
    """Of the run's own model, unless another is given. The run may have been made on another kind of device."""
    for part in () if model else (run.model, run.model.base):
        if part and part.path and folder_revision(part.path) != part.revision:
            raise UserError(
                f"{part.path} is missing, or no longer holds the model that {run.folder} was made with. If the path "
                "is relative, start from the folder in which the workflow ran."
            )
    here = parse_settings({"device": device, "dtype": dtype or run.settings["dtype"]})
    return load_engine(
        model or run.model, settings_of(run).model_copy(update={"device": here.device, "dtype": here.dtype})
    )


def treatment_in(run: Run, condition: str) -> Treatment:
    """What the condition's cells were generated under."""
    file = run.vector_file(condition)
    function = pkgutil.resolve_name(f"pushback.stages.{condition_named(condition).treatment}")
    known = {"vector": file and read_vector(file), "settings": settings_of(run)}
    return function(**{name: known[name] for name in inspect.signature(function).parameters})


def live_treatment(run: Run, condition: str) -> Treatment:
    """For conversations other than the run's own."""
    if (treatment := treatment_in(run, condition)).divide:
        raise UserError(f"{condition} is a control that only the workflow can run. Use gated.")
    return treatment
