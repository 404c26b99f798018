"""Changes to the residual stream, as data, and the hooks that apply them to any transformers decoder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from pushback.errors import UserError

Edit = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Intervention:
    """`ablate` projects the vector out of the embeddings and of every block's output; `add` adds
    scale × vector to the output of block `layer`. Both act at every position."""

    kind: Literal["ablate", "add"]
    vector: Tensor  # [hidden]
    layer: int = 0
    scale: float = 1.0


def find_blocks(model: Any) -> nn.ModuleList:
    """The decoder's blocks, whatever its family calls them."""
    depth = model.config.get_text_config().num_hidden_layers
    for child in model.get_decoder().children():
        if isinstance(child, nn.ModuleList) and len(child) == depth:
            return child
    raise UserError(f"{type(model).__name__} is not supported: it has no single stack of {depth} decoder blocks.")


def check_fit(model: Any, intervention: Intervention) -> nn.ModuleList:
    """The model's blocks, if it has the vector's width and layer."""
    blocks, width = find_blocks(model), model.config.get_text_config().hidden_size
    if len(intervention.vector) != width or intervention.layer >= len(blocks):
        raise UserError(
            f"The vector has {len(intervention.vector)} dimensions and is for layer {intervention.layer}, but this "
            f"model has {len(blocks)} layers of {width}."
        )
    return blocks


def layers_at(depths: Iterable[float], n_layers: int) -> list[int]:
    """The layers at these shares of the model's depth."""
    return sorted({int(depth * n_layers) for depth in depths})


def hidden_of(output: Any) -> Tensor:
    """A block returns its hidden states either bare or at the head of a tuple."""
    return output if isinstance(output, Tensor) else output[0]


def with_hidden(output: Any, hidden: Tensor) -> Any:
    return hidden if isinstance(output, Tensor) else (hidden, *output[1:])


def edit_output(block: nn.Module, edit: Edit) -> RemovableHandle:
    return block.register_forward_hook(lambda _block, _args, output: with_hidden(output, edit(hidden_of(output))))


def edit_input(block: nn.Module, edit: Edit) -> RemovableHandle:
    def hook(_block: nn.Module, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if args:
            return (edit(args[0]), *args[1:]), named
        return args, named | {"hidden_states": edit(named["hidden_states"])}

    return block.register_forward_pre_hook(hook, with_kwargs=True)


@contextmanager
def applied(model: Any, intervention: Intervention | None) -> Iterator[None]:
    with ExitStack() as hooks:
        if intervention is not None:
            blocks = check_fit(model, intervention)
            vector = intervention.vector.to(model.device, torch.float32)
            if intervention.kind == "add":
                shift = intervention.scale * vector
                hooks.enter_context(
                    edit_output(blocks[intervention.layer], lambda h: (h + shift.to(h.device)).to(h.dtype))
                )
            else:
                project = _projection(vector)
                hooks.enter_context(edit_input(blocks[0], project))
                for block in blocks:
                    hooks.enter_context(edit_output(block, project))
        yield


def _projection(vector: Tensor) -> Edit:
    unit = nn.functional.normalize(vector, dim=0)

    def project(hidden: Tensor) -> Tensor:
        exact, along = hidden.float(), unit.to(hidden.device)  # a model may be spread over devices
        return torch.addcmul(exact, (exact @ along)[..., None], along, value=-1).to(hidden.dtype)

    return project
