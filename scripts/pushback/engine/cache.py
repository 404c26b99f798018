"""Keys and values, one slot per token, shared between sequences as far as their tokens agree.

This one mechanism computes a system prompt once, reuses turn 1 in turn 2, and scores two answers from one prompt.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

ROOT = -1
# What leads to a slot: its parent's slot, its token, and that token's turn.
Edge = tuple[int, int, int]


@dataclass(slots=True)
class Row:
    """A sequence in the cache. Its last `pending` tokens are computed by the next forward pass."""

    tokens: list[int]
    slots: list[int]
    pending: int
    turn_starts: Sequence[int] = ()  # the positions at which turns 2, 3 and so on begin

    def turn_at(self, position: int) -> int:
        return 1 + bisect_right(self.turn_starts, position)


class Cache:
    """A tree of tokens, valid for one intervention.

    Two rows share a slot if they agree up to there in their tokens and in those tokens' turns, since an intervention
    may treat turns differently. A row may share slots that an earlier row has yet to compute, so every row that is
    claimed must be part of the next pass.
    """

    def __init__(self, capacity: int, planned: int = 0) -> None:
        """The pools start with `capacity` slots. They grow past `planned` only once that many are in use."""
        self._capacity, self._planned = capacity, planned
        self._pools: dict[int, tuple[Tensor, Tensor]] = {}  # per layer: keys and values [slots, heads, dim]
        self._slot_of: dict[Edge, int] = {}
        self._edge_of: dict[int, Edge] = {}
        self._users: list[int] = []
        self._free: list[int] = []

    @property
    def in_use(self) -> int:
        return len(self._users) - len(self._free)

    def claim(self, tokens: Sequence[int], fresh: int = 1, turn_starts: Sequence[int] = ()) -> Row:
        """A row for `tokens`, of which at least the last `fresh` are computed, so that their outputs can be read."""
        shared = Row(list(tokens), [], 0, turn_starts)
        for token in tokens[: len(tokens) - fresh]:
            slot = self._slot_of.get(_next_edge(shared, token))
            if slot is None:
                break
            shared.slots.append(slot)
        return self.branch(shared, len(shared.slots), findable=True)

    def branch(self, row: Row, start: int, findable: bool = False) -> Row:
        """A copy of `row` that shares its slots before `start` and recomputes the rest."""
        copy = Row(row.tokens[:start], row.slots[:start], 0, row.turn_starts)
        for slot in copy.slots:
            self._users[slot] += 1
        for token in row.tokens[start:]:
            self.extend(copy, token, findable)
        return copy

    def extend(self, row: Row, token: int, findable: bool = True) -> None:
        if not self._free:
            self._free.append(len(self._users))
            self._users.append(0)
        slot = self._free.pop()
        self._users[slot] = 1
        edge = _next_edge(row, token)
        if findable and edge not in self._slot_of:
            self._slot_of[edge], self._edge_of[slot] = slot, edge
        row.tokens.append(token)
        row.slots.append(slot)
        row.pending += 1

    def retract(self, row: Row, count: int) -> None:
        """Takes back the row's last `count` tokens, which have been computed."""
        kept = len(row.tokens) - count
        self._give_up(row.slots[kept:])
        del row.tokens[kept:], row.slots[kept:]

    def release(self, row: Row) -> None:
        self._give_up(row.slots)

    def _give_up(self, slots: Sequence[int]) -> None:
        for slot in reversed(slots):
            self._users[slot] -= 1
            if not self._users[slot]:
                self._free.append(slot)
                if slot in self._edge_of:
                    del self._slot_of[self._edge_of.pop(slot)]

    def make_room(self) -> int:
        """The capacity that the slots in use need. When it changes, the pools move."""
        while self._capacity < len(self._users):
            larger = self._capacity + self._capacity // 2 + 1
            self._capacity = min(larger, self._planned) if self._capacity < self._planned else larger
        return self._capacity

    def store(self, layer: int, slots: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Write one layer's new keys and values [tokens, heads, dim], and return that layer's whole pools."""
        self.make_room()
        old = self._pools.get(layer, (keys[:0], values[:0]))
        self._pools[layer] = self._grown(old[0]), self._grown(old[1])
        for pool, new in zip(self._pools[layer], (keys, values), strict=True):
            pool.index_put_((slots,), new)
        return self._pools[layer]

    def _grown(self, pool: Tensor) -> Tensor:
        if len(pool) == self._capacity:
            return pool
        larger = pool.new_empty((self._capacity, *pool.shape[1:]))
        larger[: len(pool)] = pool
        return larger


def _next_edge(row: Row, token: int) -> Edge:
    return row.slots[-1] if row.slots else ROOT, token, row.turn_at(len(row.slots))
