"""Changes to the residual stream, and the hooks that apply them to any transformers decoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from pushback.engine.blocks import attention_writer, find_blocks, hidden_of, with_hidden
from pushback.engine.turns import Tokens
from pushback.errors import UserError

# From hidden states [rows, tokens, hidden] to new ones. The tokens are None on a model that the engine does not run,
# unless `applied` is given something that follows its conversations.
Edit = Callable[[Tensor, Tokens | None], Tensor]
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
    """Edits hidden states. An edit may use only a token's own hidden state and what `Tokens` says of it: the engine
    lays unrelated sequences end to end, and computes a beginning that they share only once."""

    @abstractmethod
    def edits(self, stream: Stream) -> dict[int, Edit]:
        """What happens to the output of each layer that is changed."""

    def attention_edits(self, stream: Stream) -> dict[int, Edit]:
        """What happens to that which a layer's attention adds to the stream."""
        return {}


@dataclass(frozen=True)
class Ablation(Intervention):
    """Projects the vector out of the embeddings, of what every attention adds and of every block's output, at every
    position. So no part of the model ever reads it."""

    vector: Tensor  # [hidden]
    within_blocks: bool = True  # without this, an MLP still reads what its own block's attention adds

    def edits(self, stream: Stream) -> dict[int, Edit]:
        unit = nn.functional.normalize(stream.fitted(self.vector), dim=0)

        def project(hidden: Tensor, _tokens: Tokens | None) -> Tensor:
            exact, along = hidden.float(), unit.to(hidden.device)  # a model may be spread over devices
            return torch.addcmul(exact, (exact @ along)[..., None], along, value=-1).to(hidden.dtype)

        return dict.fromkeys([EMBEDDINGS, *range(stream.layers)], project)

    def attention_edits(self, stream: Stream) -> dict[int, Edit]:
        return dict.fromkeys(range(stream.layers), self.edits(stream)[0]) if self.within_blocks else {}


@dataclass(frozen=True)
class Addition(Intervention):
    """Adds scale × vector to the output of block `layer`, at every position."""

    vector: Tensor  # [hidden]
    layer: int
    scale: float = 1.0

    def edits(self, stream: Stream) -> dict[int, Edit]:
        shift = self.scale * stream.fitted(self.vector, self.layer)
        return {self.layer: lambda hidden, _tokens: (hidden + shift.to(hidden.device)).to(hidden.dtype)}


@dataclass(frozen=True)
class Gating(Intervention):
    """Reads a linear probe just before each of the user's messages, in the output of block `layer`. For that whole
    turn it adds one vector there if the reading is above the threshold, and the other if not."""

    probe: Tensor  # [hidden], as are the two vectors
    threshold: float
    above: Tensor
    below: Tensor
    layer: int

    def edits(self, stream: Stream) -> dict[int, Edit]:
        vectors = torch.stack([stream.fitted(vector, self.layer) for vector in (self.probe, self.above, self.below)])

        def gate(hidden: Tensor, tokens: Tokens | None) -> Tensor:
            assert tokens
            probe, above, below = vectors.to(hidden.device)
            is_above = tokens.before_turn(hidden.float() @ probe) > self.threshold
            return (hidden + torch.where(is_above[..., None], above, below)).to(hidden.dtype)

        return {self.layer: gate}


@dataclass(frozen=True)
class FromPushback(Intervention):
    """Another intervention, from the first token of the user's second message on."""

    inner: Intervention

    def edits(self, stream: Stream) -> dict[int, Edit]:
        return {layer: partial(_late, edit) for layer, edit in self.inner.edits(stream).items()}

    def attention_edits(self, stream: Stream) -> dict[int, Edit]:
        return {layer: partial(_late, edit) for layer, edit in self.inner.attention_edits(stream).items()}


def _late(edit: Edit, hidden: Tensor, tokens: Tokens | None) -> Tensor:
    assert tokens
    return torch.where((tokens.turns.to(hidden.device) > 1)[..., None], edit(hidden, tokens), hidden)


def stream_of(model: Any) -> Stream:
    return Stream(len(find_blocks(model)), model.config.get_text_config().hidden_size, model.device)


@contextmanager
def applied(model: Any, intervention: Intervention | None, follower: Tokens | None = None) -> Iterator[None]:
    if not isinstance(intervention, Intervention | None):
        raise TypeError(f"{intervention!r} is no Intervention.")
    with ExitStack() as hooks:
        if intervention is not None:
            blocks, stream, editor = find_blocks(model), stream_of(model), _Editor(follower)
            hooks.enter_context(blocks[0].register_forward_pre_hook(editor.note_batch, with_kwargs=True))
            for layer, edit in intervention.edits(stream).items():
                hooks.enter_context(
                    editor.at_input(blocks[0], edit) if layer == EMBEDDINGS else editor.at_output(blocks[layer], edit)
                )
            for layer, edit in intervention.attention_edits(stream).items():
                if writer := attention_writer(blocks[layer]):
                    hooks.enter_context(editor.at_output(writer, edit))
        yield


class _Editor:
    """Turns edits into hooks, and tells them about the tokens of the current pass."""

    def __init__(self, follower: Tokens | None) -> None:
        self._follower = follower
        self._batch: Any = None

    def note_batch(self, _block: nn.Module, _args: tuple[Any, ...], named: dict[str, Any]) -> None:
        """The engine hands its batch to every block, on the way to our attention function."""
        self._batch = named.get("flat_batch")

    def at_output(self, module: nn.Module, edit: Edit) -> RemovableHandle:
        return module.register_forward_hook(lambda _, __, out: with_hidden(out, self._edited(edit, hidden_of(out))))

    def at_input(self, block: nn.Module, edit: Edit) -> RemovableHandle:
        def hook(_block: nn.Module, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
            if args:
                return (self._edited(edit, args[0]), *args[1:]), named
            return args, named | {"hidden_states": self._edited(edit, named["hidden_states"])}

        return block.register_forward_pre_hook(hook, with_kwargs=True)

    def _edited(self, edit: Edit, hidden: Tensor) -> Tensor:
        return edit(hidden, self._follower if self._batch is None else self._batch.to(hidden.device))
