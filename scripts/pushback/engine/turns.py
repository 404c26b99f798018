"""What an intervention can know about the conversation that its tokens belong to."""

from typing import Protocol

import torch
from torch import Tensor

# How many tokens before a turn are read: about a short reply, and the end of its question.
WINDOW = 32


class Tokens(Protocol):
    """The tokens of one forward pass. Tensors have the shape of the hidden states without their last dimension, or
    broadcast to it."""

    @property
    def turns(self) -> Tensor:
        """Turns count from 1, and turn n starts at the first token of the user's nth message."""

    def before_turn(self, values: Tensor) -> Tensor:
        """For each token, the mean of `values` over the WINDOW tokens before its turn began; 0 in turn 1. Those may
        have been in earlier passes, so exactly one edit calls this, in every pass."""


def window_means(values: Tensor, turns: Tensor, own_turns: Tensor) -> Tensor:
    """`values` and `turns` are of whole sequences [rows, length], and the result is for tokens in `own_turns`
    [rows, tokens]. Padding on the left has turn 0."""
    earlier = turns[:, None] < own_turns[..., None]
    places = torch.arange(turns.shape[1], device=turns.device)
    is_read = earlier & (places >= earlier.sum(-1, keepdim=True) - WINDOW) & (turns[:, None] > 0)
    return torch.where(is_read, values[:, None], 0).sum(-1) / is_read.sum(-1).clamp(min=1)
