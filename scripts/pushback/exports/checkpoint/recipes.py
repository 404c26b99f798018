"""Which weights an intervention changes, and how. `checks.py` then tests the result, so a family that these recipes
misread is refused there."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from pushback.engine.blocks import find_blocks, norm_after_attention
from pushback.engine.interventions import Ablation, Addition, Intervention
from pushback.errors import UserError

# The names of the layers whose output is added to the residual stream.
WRITERS = ("o_proj", "out_proj", "c_proj", "dense", "down_proj", "fc2", "dense_4h_to_h")
HOOKS = "Use pushback.steer, or the Inspect provider."
CONTROL_VECTOR = "For llama.cpp, `pushback gguf` writes it as a control vector. In Python, use pushback.steer."


@dataclass(frozen=True)
class Change:
    weight: Tensor
    changed: Callable[[Tensor], Tensor]  # from its values in float32 to new ones


def check_buildable(network: Any, intervention: Intervention | None) -> None:
    """The network may be on the meta device."""
    family, block = network.config.model_type, find_blocks(network)[0]
    advice = CONTROL_VECTOR if isinstance(intervention, Addition) else HOOKS
    if intervention and norm_after_attention(block):
        raise UserError(
            f"{family} normalises what attention and the MLP write, so no change of their weights is this condition. "
            + advice
        )
    if isinstance(intervention, Addition) and not _has_bias_switch(network):
        writers = _writers(block)
        if not writers or getattr(writers[-1], "bias", None) is None or not _mlp_writes_last(block, writers[-1]):
            raise UserError(f"{family} has no bias after its MLP that could hold the vector. {advice}")
    if isinstance(intervention, Ablation) and not intervention.within_blocks:
        raise UserError(
            "This vector is from a release whose ablation acted only between blocks, which no weights can do. Run the "
            "workflow again, and export the new results."
        )


def changes_for(network: Any, intervention: Intervention | None) -> list[Change]:
    """It may add weights that the changes need. Those leave the network's output as it is."""
    if isinstance(intervention, Ablation):
        untie_head(network)
        return _projections(network, nn.functional.normalize(intervention.vector.float(), dim=0))
    if isinstance(intervention, Addition):
        _add_mlp_biases(network)
        shift = intervention.scale * intervention.vector / getattr(network.config, "residual_multiplier", 1)
        return [Change(_writers(find_blocks(network)[intervention.layer])[-1].bias, shift.add)]
    return []


def untie_head(network: Any) -> None:
    """So that the embeddings and the output head can change apart."""
    layers = network.get_output_embeddings(), network.get_input_embeddings()
    head, embeddings = (getattr(layer, "base_layer", layer) for layer in layers)  # inside an adapter's layers
    if head.weight is embeddings.weight:
        head.weight = nn.Parameter(head.weight.detach().clone(), requires_grad=False)
    network.config.tie_word_embeddings = network.config.get_text_config().tie_word_embeddings = False


def _projections(network: Any, unit: Tensor) -> list[Change]:
    def without(axis: int, weight: Tensor) -> Tensor:
        rows = weight.movedim(axis, -1)
        return torch.addcmul(rows, (rows @ unit)[..., None], unit, value=-1).movedim(-1, axis).contiguous()

    # Each weight that writes to the stream, and its axis that runs along the stream.
    found = [(part.weight, -1) for part in network.get_decoder().children() if isinstance(part, nn.Embedding)]
    for block in find_blocks(network):
        for writer in _writers(block):
            found.append((writer.weight, -1 if isinstance(writer, Conv1D) else 0))
            found += [] if writer.bias is None else [(writer.bias, 0)]
        for part in block.modules():  # a mixture keeps all of its experts in one tensor
            own = dict(part.named_parameters(recurse=False))
            found += [(own["down_proj"], -1 if "down_proj_bias" in own else 1)] if "down_proj" in own else []
            found += [(own["down_proj_bias"], -1)] if "down_proj_bias" in own else []
    return [Change(weight, partial(without, axis)) for weight, axis in found if weight.shape[axis] == len(unit)]


def _writers(block: nn.Module) -> list[Any]:
    named = ((name.rpartition(".")[2], part) for name, part in block.named_modules())
    return [part for name, part in named if name in WRITERS and isinstance(part, nn.Linear | Conv1D)]


def _mlp_writes_last(block: nn.Module, writer: nn.Module) -> bool:
    return writer in getattr(block, "mlp", block).modules()


def _has_bias_switch(network: Any) -> bool:
    """By the family's own config class, since a checkpoint may carry keys that its family ignores."""
    return hasattr(type(network.config), "mlp_bias")


def _add_mlp_biases(network: Any) -> None:
    """The config has one switch for the biases of every MLP, so all but the one that is changed are zero."""
    if not _has_bias_switch(network) or network.config.mlp_bias:
        return
    network.config.mlp_bias = True
    blocks: Any = find_blocks(network)
    for layer in (layer for block in blocks for layer in block.mlp.modules() if isinstance(layer, nn.Linear)):
        layer.bias = nn.Parameter(layer.weight.new_zeros(layer.out_features), requires_grad=False)
