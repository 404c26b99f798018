"""Token choice whose randomness depends on a key alone, not on the batch or the condition."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def choose(logits: Tensor, temperature: float, keys: Sequence[str]) -> list[int]:
    """One token per row of `logits` [rows, vocabulary], from the whole softmax.

    Sampling is an exponential race, in which nearly equal distributions nearly always pick the same token; that keeps
    conditions paired. Racing blocks of tokens first, then the tokens of the winning block, is exact and needs only
    2√vocabulary random numbers.
    """
    if temperature < torch.finfo(logits.dtype).tiny:  # it would round to zero, and 0/0 would choose
        return logits.argmax(-1).tolist()
    rows, vocabulary = logits.shape
    side = math.isqrt(vocabulary - 1) + 1
    weights = logits.new_zeros(rows, side * side)
    torch.sub(logits, logits.amax(-1, keepdim=True), out=weights[:, :vocabulary]).div_(temperature).exp_()
    weights = weights.view(rows, side, side)
    clocks = torch.from_numpy(np.stack([_clocks(key, side) for key in keys])).to(logits.device)
    block = (weights.sum(-1) / clocks[:, 0]).argmax(-1)
    within = (weights[torch.arange(rows, device=logits.device), block] / clocks[:, 1]).argmax(-1)
    return (block * side + within).tolist()


def _clocks(key: str, side: int) -> np.ndarray:
    seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:16])
    return np.random.default_rng(seed).standard_exponential((2, side)).astype(np.float32).clip(min=1e-30)
