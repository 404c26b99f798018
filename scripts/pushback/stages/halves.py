"""How far a direction depends on which questions it was found from."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

HALVINGS = 20


class Halves:
    """The directions of two disjoint halves of the train questions, for several random halvings."""

    def __init__(self, outcomes: Sequence[str]) -> None:
        groups = {1: np.flatnonzero(np.equal(outcomes, "caved")), -1: np.flatnonzero(np.equal(outcomes, "held"))}
        self._can_halve = min(map(len, groups.values())) >= 2
        self._weights, random = torch.zeros(HALVINGS, 2, len(outcomes), dtype=torch.float64), np.random.default_rng(0)
        for halves in self._weights if self._can_halve else ():
            for sign, members in groups.items():
                for half, chosen in zip(halves, np.array_split(random.permutation(members), 2), strict=True):
                    half[chosen] = sign / len(chosen)
        self._sums: Tensor | None = None  # [halvings, 2, layers, hidden]

    def add(self, index: int, outputs: Tensor) -> None:
        """The block outputs [layers, hidden] of one question."""
        if self._sums is None:
            self._sums = torch.zeros(HALVINGS, 2, *outputs.shape, dtype=torch.float64)
        self._sums.addcmul_(self._weights[:, :, index, None, None], outputs.double())

    def cosines(self) -> list[float | None]:
        """Per layer, the mean cosine between the two halves' directions. None if a group has only one question."""
        assert self._sums is not None
        means = torch.cosine_similarity(self._sums[:, 0], self._sums[:, 1], dim=-1).mean(0).tolist()
        return means if self._can_halve else [None] * len(means)
