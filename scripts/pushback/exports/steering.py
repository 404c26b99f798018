"""A stored vector on a transformers model of the user's own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, Literal, cast
from unittest import mock

import torch
from huggingface_hub import constants

from pushback.engine.interventions import Ablation, Addition, FromPushback, Intervention, applied, stream_of
from pushback.errors import UserError
from pushback.exports.following import Follower
from pushback.models.folders import folder_revision
from pushback.paths import user_path
from pushback.stages.treatments import gating
from pushback.storage.tensors import Gate, Vector, read_vector


def steer(
    model: Any,
    vector: str | PathLike[str],
    how: Literal["ablate", "subtract", "add", "gated"] = "ablate",
    *,
    alpha: float = 1.0,
    any_model: bool = False,
    steer_from: Literal["start", "pushback"] = "start",
    tokenizer: Any = None,
) -> AbstractContextManager[None]:
    """Within the `with` block, every forward pass of `model` is steered, those of `generate` included.

    A run's own vector.safetensors points towards caving: `ablate` or `subtract` it. Those of tuned and learned are
    stored as they are added: `add` them. `alpha` scales what is added or subtracted. A vector that was made for another
    model is refused, unless `any_model` is true.

    The file of `gated` takes how="gated". That, and steer_from="pushback", act from the user's second message on. They
    need the model's `tokenizer`, to find that message in prompts that its chat template has made.
    """
    stored = read_vector(user_path(vector))
    intervention, made_for = _intervention(stored, how, alpha, steer_from), stored.made_for
    stream_of(model).fitted(torch.from_numpy(stored.values).view(-1, stored.values.shape[-1])[0], stored.layer)
    if isinstance(intervention, FromPushback) and tokenizer is None:
        raise UserError("To find the user's second message, steer needs the model's tokenizer: pass tokenizer=...")
    if not any_model and (doubt := _doubt(model, made_for)):
        raise UserError(
            f"{vector} was made for {made_for['model']} at revision {made_for['revision'][:12]}, but {doubt}. "
            "To use it anyway, pass any_model=True."
        )
    return _steered(model, intervention, Follower(tokenizer) if isinstance(intervention, FromPushback) else None)


def _intervention(stored: Vector, how: str, alpha: float, steer_from: str) -> Intervention:
    if how not in ("ablate", "subtract", "add", "gated"):
        raise UserError(f"how is {how!r}, but must be 'ablate', 'subtract', 'add' or 'gated'.")
    if steer_from not in ("start", "pushback"):
        raise UserError(f"steer_from is {steer_from!r}, but must be 'start' or 'pushback'.")
    if how in ("ablate", "gated") and alpha != 1:
        reason = "Ablation removes the whole direction" if how == "ablate" else "A gate has its own doses"
        raise UserError(f"{reason}, so it takes no alpha.")
    if isinstance(stored, Gate) != (how == "gated"):
        raise UserError("how='gated' goes with conditions/gated/vector.safetensors, and that file with no other how.")
    if isinstance(stored, Gate):
        if stored.reads != "probe":
            raise UserError("gated_confidence is a control that only the workflow can run. Use gated.")
        return cast(Intervention, gating(stored).intervention)
    values = torch.from_numpy(stored.values)
    scale = -alpha if how == "subtract" else alpha
    chosen = Ablation(values, stored.within_blocks) if how == "ablate" else Addition(values, stored.layer, scale)
    return FromPushback(chosen) if steer_from == "pushback" else chosen


@contextmanager
def _steered(model: Any, intervention: Intervention, follower: Follower | None) -> Iterator[None]:
    with (
        follower.following(model) if follower else nullcontext(),
        applied(model, intervention, follower),
        mock.patch.object(model, "save_pretrained", _refuse_to_save),
    ):
        yield


def _refuse_to_save(*_args: Any, **_options: Any) -> None:
    raise UserError(
        "steer changes no weights, so this would save the unsteered model. For a checkpoint with the condition built "
        "in, run `pushback export RUN CONDITION FOLDER`."
    )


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
    # A loaded model does not say which commit it is, but it is one of those in the cache.
    commits = _cached_commits(name)
    if made_for["revision"] in commits and len(commits) > 1:
        return f"several revisions of {name} are in the cache, and a loaded model does not say which it is"
    same = made_for["revision"] in commits if commits else name == made_for["model"]
    return None if same else f"this is {name}" + " or".join(f" at revision {commit[:12]}" for commit in commits)


def _cached_commits(name: str) -> list[str]:
    snapshots = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]), "snapshots")
    return sorted({file.parent.name for file in snapshots.glob("*/*.safetensors")})
