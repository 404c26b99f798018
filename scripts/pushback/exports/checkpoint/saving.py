"""Building a checkpoint, and keeping it only if it behaves as the hooks do."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from pushback.engine import networks
from pushback.engine.chat import Chat
from pushback.engine.interventions import Intervention
from pushback.engine.loading import read_model
from pushback.errors import UserError
from pushback.exports.checkpoint import checks, recipes
from pushback.models.folders import folders_of
from pushback.storage.model import Model

# Saving holds a second copy of one shard.
SHARD_SIZE = "1GB"


@dataclass(frozen=True)
class Fidelity:
    """How far a checkpoint is from the hooks."""

    dtype: str  # in which it is stored
    deviation: float  # of the changed weights before they are rounded, in float32; see `checks.deviation`
    kl: float  # of the stored files, loaded again in their own dtype

    def __str__(self) -> str:
        return (
            f"In float32, its logits differ from the steered source's by at most {self.deviation:.0e} of their spread. "
            f"Stored in {self.dtype} and loaded again, its KL from that is {self.kl:.1g}."
        )


def save_checkpoint(
    model: Model, chat: Chat, intervention: Intervention | None, dtype: torch.dtype, folder: Path
) -> Fidelity:
    """Into a new folder, which the caller removes if this raises."""
    networks.forbid_hub_kernels()
    recipes.check_buildable(networks.outline(folders_of(model)[-1], dtype), intervention)
    sequences = checks.trial_sequences(chat)
    expected, deviation, names = _build(model, chat, intervention, dtype, sequences, folder)
    chat.tokenizer.save_pretrained(folder)
    gc.collect()
    loaded = networks.read_network(folder, dtype, "that was exported")
    if skipped := names - set(loaded.state_dict()):
        raise UserError(f"Loaded again, the checkpoint lacks {min(skipped)}, so it was not kept. {recipes.HOOKS}")
    found = checks.hooked_logits(loaded, sequences, None)
    fidelity = Fidelity(str(dtype).removeprefix("torch."), deviation, checks.mean_kl(found, expected))
    if dtype == torch.float32 and not checks.is_equal_in_float32(checks.deviation(found, expected)):
        raise UserError(
            f"Loaded again, the checkpoint differs from the steered source, and was not kept. {recipes.HOOKS}"
        )
    if not fidelity.kl <= checks.LARGEST_KL:
        raise UserError(f"The checkpoint was not kept. {fidelity} Try --dtype float32.")
    return fidelity


def _build(
    model: Model,
    chat: Chat,
    intervention: Intervention | None,
    dtype: torch.dtype,
    sequences: Sequence[list[int]],
    folder: Path,
) -> tuple[Tensor, float, set[str]]:
    """Returns the logits of the run's own model under the hooks, the changes' deviation in float32, and the names of
    the weights."""
    network = read_model(model, dtype, chat).requires_grad_(False)
    expected = checks.hooked_logits(network.get_base_model() if model.base else network, sequences, intervention)
    if model.base:
        recipes.untie_head(network.get_base_model())
        network = network.merge_and_unload()
    changes = recipes.changes_for(network, intervention)
    with checks.in_float32(network):
        hooked = checks.hooked_logits(network, sequences, intervention)
    with checks.in_float32(network, changes):
        deviation = checks.deviation(checks.hooked_logits(network, sequences, None), hooked)
    if not checks.is_equal_in_float32(deviation):
        raise UserError(
            f"This condition cannot be built into {network.config.model_type}: the changed weights' logits differ from "
            f"the steered source's by {deviation:.1g} of their spread. {recipes.HOOKS}"
        )
    for change in changes:
        change.weight.copy_(change.changed(change.weight.float()))
    _save(network, chat, folder)
    return expected, deviation, set(network.state_dict())


def _save(network: Any, chat: Chat, folder: Path) -> None:
    # The run's replies also ended where the template ends one, which many configs leave out.
    generation = network.generation_config
    listed = generation.eos_token_id if isinstance(generation.eos_token_id, list) else [generation.eos_token_id]
    generation.eos_token_id = [token for token in dict.fromkeys([*listed, *chat.end_of_turn()]) if token is not None]
    # transformers refuses to save some settings that it loads, such as a temperature without sampling.
    network.generation_config = GenerationConfig()
    network.save_pretrained(folder, max_shard_size=SHARD_SIZE)
    generation.to_json_file(folder / "generation_config.json")
