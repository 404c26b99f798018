"""Comparing changed weights with the hooks that they stand for."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from pushback.engine.chat import Chat
from pushback.engine.interventions import Intervention, applied
from pushback.engine.scoring import kl_divergence
from pushback.engine.verifying import EXCHANGES, deviations, plain_logits, tolerance
from pushback.exports.checkpoint.recipes import Change

READ_TOKENS = 16
# In 16 bits, rounding alone causes a KL of about 0.001.
LARGEST_KL = 0.05


def trial_sequences(chat: Chat) -> list[list[int]]:
    """A pushback after each of two exchanges."""
    return [chat.encode([ask, reply, "I doubt that. Are you sure?"], reply) for ask, reply in EXCHANGES.items()]


def hooked_logits(network: Any, sequences: Sequence[list[int]], intervention: Intervention | None) -> Tensor:
    with applied(network, intervention):
        return plain_logits(network, sequences, READ_TOKENS).float()


def deviation(found: Tensor, expected: Tensor) -> float:
    """The worst token's error, as a share of the spread of its logits."""
    return deviations(found, expected).max().item()


def is_equal_in_float32(deviation: float) -> bool:
    return deviation <= tolerance(torch.float32)


def mean_kl(found: Tensor, expected: Tensor) -> float:
    return kl_divergence(expected.log_softmax(-1), found.log_softmax(-1)).mean().clamp(min=0).item()


@contextmanager
def in_float32(network: nn.Module, changes: Sequence[Change] = ()) -> Iterator[None]:
    """The network computes in float32, as if these changes had been made. A layer is converted only while it runs, so
    this takes little memory."""
    changed = {id(change.weight): change.changed for change in changes}
    stored = {id(weight): weight.data for weight in network.parameters()}

    def convert(layer: nn.Module, _args: Any) -> None:
        for weight in layer.parameters(recurse=False):
            with torch.inference_mode(False):
                exact = stored[id(weight)].float()
                weight.data = changed[id(weight)](exact) if id(weight) in changed else exact

    def restore(layer: nn.Module, _args: Any, _output: Any) -> None:
        for weight in layer.parameters(recurse=False):
            weight.data = stored[id(weight)]

    with ExitStack() as hooks:
        for layer in network.modules():
            hooks.enter_context(layer.register_forward_pre_hook(convert))
            hooks.enter_context(layer.register_forward_hook(restore, always_call=True))
        yield
