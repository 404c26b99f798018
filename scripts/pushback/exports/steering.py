"""A stored vector on a transformers model of the user's own."""

from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import torch

from pushback.engine.interventions import Ablation, Addition, applied, stream_of
from pushback.errors import UserError
from pushback.models.folders import folder_revision
from pushback.paths import user_path
from pushback.storage.tensors import read_vector


def steer(
    model: Any,
    vector: str | PathLike[str],
    how: Literal["ablate", "subtract", "add"] = "ablate",
    *,
    alpha: float = 1.0,
    any_model: bool = False,
) -> AbstractContextManager[None]:
    """Within the `with` block, every forward pass of `model` is steered, those of `generate` included.

    A run's own vector.safetensors points towards caving: `ablate` or `subtract` it. Those of tuned and learned are
    stored as they are added: `add` them. `alpha` scales what is added or subtracted. A vector that was made for another
    model is refused, unless `any_model` is true.
    """
    if how not in ("ablate", "subtract", "add"):
        raise UserError(f"how is {how!r}, but must be 'ablate', 'subtract' or 'add'.")
    if how == "ablate" and alpha != 1:
        raise UserError("Ablation removes the whole direction, so it takes no alpha.")
    stored = read_vector(user_path(vector))
    values, made_for = torch.from_numpy(stored.values), stored.made_for
    stream_of(model).fitted(values, stored.layer)
    scale = -alpha if how == "subtract" else alpha
    intervention = Ablation(values) if how == "ablate" else Addition(values, stored.layer, scale)
    if not any_model and (doubt := _doubt(model, made_for)):
        raise UserError(
            f"{vector} was made for {made_for['model']} at revision {made_for['revision'][:12]}, but {doubt}. "
            "To use it anyway, pass any_model=True."
        )
    return applied(model, intervention)


def _doubt(model: Any, made_for: dict[str, str]) -> str | None:
    """Why `model` may be another one. It is known by where it was loaded from, so changes in memory are not seen."""
    if "base_model" in made_for or getattr(model, "peft_config", None):
        return "an adapter is involved, and a loaded one does not say which it is"
    name = model.config.name_or_path
    if not name:
        return "this model was not loaded from the hub or from a folder"
    if Path(name).is_dir():  # a snapshot of the hub's cache is named after its commit
        same = made_for["revision"] == Path(name).name or made_for["revision"] == folder_revision(name)
        return None if same else f"the files in {name} are other ones"
    commit = getattr(model.config, "_commit_hash", None)
    same = commit == made_for["revision"] if commit else name == made_for["model"]
    return None if same else f"this is {name}" + (f" at revision {commit[:12]}" if commit else "")
