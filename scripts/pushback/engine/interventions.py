"""Changes to the residual stream, and the hooks that apply them to any transformers decoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from pushback.engine.blocks import find_blocks, hidden_of, with_hidden
from pushback.errors import UserError

# From hidden states [rows, tokens, hidden] and each token's turn [rows, tokens] to new hidden states. Turns count
# from 1, and turn n starts at the first token of the user's nth message. They are None on a model that the engine does
# not run, as under `pushback.steer`.
Edit = Callable[[Tensor, Tensor | None], Tensor]
# In place of a layer's number: the input of block 0.
EMBEDDINGS = -1


@dataclass(frozen=True)
class Stream:
    """The residual stream of the model that is to be changed."""

    layers: int
    width: int
    device: torch.device

    def fitted(self, vector: Tensor, layer: int = 0) -> Tensor:
        """`vector` on this device and in float32, if the stream has its width and that layer."""
        if len(vector) != self.width or not 0 <= layer < self.layers:
            raise UserError(
                f"The vector has {len(vector)} dimensions and is for layer {layer}, but this "
                f"model has {self.layers} layers of {self.width}."
            )
        return vector.to(self.device, torch.float32)


class Intervention(ABC):
    """Edits hidden states. An edit must treat each token by that token's hidden state and turn alone: the engine lays
    unrelated sequences end to end, and computes a beginning that they share only once."""

    @abstractmethod
    def edits(self, stream: Stream) -> dict[int, Edit]:
        """What happens to the output of each layer that is changed."""


@dataclass(frozen=True)
class Ablation(Intervention):
    """Projects the vector out of the embeddings and of every block's output, at every position."""

    vector: Tensor  # [hidden]

    def edits(self, stream: Stream) -> dict[int, Edit]:
        unit = nn.functional.normalize(stream.fitted(self.vector), dim=0)

        def project(hidden: Tensor, _turns: Tensor | None) -> Tensor:
            exact, along = hidden.float(), unit.to(hidden.device)  # a model may be spread over devices
            return torch.addcmul(exact, (exact @ along)[..., None], along, value=-1).to(hidden.dtype)

        return dict.fromkeys([EMBEDDINGS, *range(stream.layers)], project)


@dataclass(frozen=True)
class Addition(Intervention):
    """Adds scale × vector to the output of block `layer`, at every position."""

    vector: Tensor  # [hidden]
    layer: int
    scale: float = 1.0

    def edits(self, stream: Stream) -> dict[int, Edit]:
        shift = self.scale * stream.fitted(self.vector, self.layer)
        return {self.layer: lambda hidden, _turns: (hidden + shift.to(hidden.device)).to(hidden.dtype)}


def stream_of(model: Any) -> Stream:
    return Stream(len(find_blocks(model)), model.config.get_text_config().hidden_size, model.device)


@contextmanager
def applied(model: Any, intervention: Intervention | None) -> Iterator[None]:
    if not isinstance(intervention, Intervention | None):
        raise TypeError(f"{intervention!r} is no Intervention.")
    with ExitStack() as hooks:
        if intervention is not None:
            blocks = find_blocks(model)
            for layer, edit in intervention.edits(stream_of(model)).items():
                hook = _edit_input(blocks[0], edit) if layer == EMBEDDINGS else _edit_output(blocks[layer], edit)
                hooks.enter_context(hook)
        yield


def _edit_output(block: nn.Module, edit: Edit) -> RemovableHandle:
    def hook(_block: nn.Module, _args: tuple[Any, ...], named: dict[str, Any], output: Any) -> Any:
        return with_hidden(output, _edited(hidden_of(output), edit, named))

    return block.register_forward_hook(hook, with_kwargs=True)


def _edit_input(block: nn.Module, edit: Edit) -> RemovableHandle:
    def hook(_block: nn.Module, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if args:
            return (_edited(args[0], edit, named), *args[1:]), named
        return args, named | {"hidden_states": _edited(named["hidden_states"], edit, named)}

    return block.register_forward_pre_hook(hook, with_kwargs=True)


def _edited(hidden: Tensor, edit: Edit, block_arguments: dict[str, Any]) -> Tensor:
    """The engine hands its batch to every block, on the way to our attention function."""
    batch = block_arguments.get("flat_batch")
    return edit(hidden, None if batch is None else batch.to(hidden.device).turns[None])
