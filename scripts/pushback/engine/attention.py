"""Attention for many sequences laid end to end in one flat row, so that no padding reaches a matrix product."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, scaled_dot_product_attention
from transformers import AttentionInterface

from pushback.engine.cache import Cache, Row
from pushback.engine.turns import window_means

NAME = "pushback"
# In place of a layer: where the cache keeps the values that an intervention will read in a later turn.
REMEMBERED = -1


@dataclass
class Group:
    """Rows of about the same shape, padded to [rows, queries] and [rows, keys] for attention alone.
    A short row repeats its last query and its last slot."""

    queries: Tensor  # [rows, queries]: places in the flat row
    positions: Tensor  # [rows, queries]
    slots: Tensor  # [rows, keys]
    in_place: bool = False  # for `_one_query`, which does not copy the keys and values out of the cache
    masks: dict[int | None, Tensor] = field(default_factory=dict)
    _reads: dict[tuple[int, ...], Tensor] = field(default_factory=dict)

    def reads(self, pool: Tensor, fold: int) -> Tensor:
        """Which vectors of a pool each head of each row reads, as a sparse [rows × heads, slots × key heads]."""
        capacity, key_heads, _ = pool.shape
        if (shape := (capacity, key_heads, fold)) not in self._reads:
            own_key_head = torch.arange(key_heads).repeat_interleave(fold)
            places = (self.slots[:, None] * key_heads + own_key_head[:, None]).flatten()
            starts = torch.arange(0, len(places) + 1, self.slots.shape[1])
            size = len(starts) - 1, capacity * key_heads
            with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
                zeros = torch.zeros(len(places), dtype=torch.float32)
                self._reads[shape] = torch.sparse_csr_tensor(starts, places, zeros, size, check_invariants=False)
        return self._reads[shape]

    def mask(self, window: int | None, fold: int, dtype: torch.dtype) -> Tensor:
        """Additive, [rows, 1, queries × fold, keys]."""
        if window not in self.masks:
            positions = self.positions.repeat_interleave(fold, dim=1)[:, None, :, None]
            distance = positions - torch.arange(self.slots.shape[1], device=positions.device)
            unseen = (distance < 0) | (distance >= (window or self.slots.shape[1]))
            self.masks[window] = torch.zeros_like(distance, dtype=dtype).masked_fill_(unseen, -torch.inf)
        return self.masks[window]


@dataclass
class Batch:
    """What one forward pass sees."""

    cache: Cache
    tokens: Tensor  # [tokens], as are positions, turns and slots
    positions: Tensor
    turns: Tensor
    slots: Tensor
    groups: list[Group]
    order: Tensor  # where each token's output stands once the groups' padded outputs are concatenated
    copies: dict[torch.device, Batch] = field(default_factory=dict)

    def to(self, device: torch.device, non_blocking: bool = False) -> Batch:
        """In a model that is spread over devices, accelerate calls this on the way into every block."""
        if device == self.tokens.device:
            return self
        if device not in self.copies:
            tokens, positions, turns, slots, order = (
                tensor.to(device) for tensor in (self.tokens, self.positions, self.turns, self.slots, self.order)
            )
            groups = [Group(g.queries.to(device), g.positions.to(device), g.slots.to(device)) for g in self.groups]
            self.copies[device] = Batch(self.cache, tokens, positions, turns, slots, groups, order)
        return self.copies[device]

    def before_turn(self, values: Tensor) -> Tensor:
        """See `turns.Tokens`."""
        known, turns = self.cache.store(REMEMBERED, self.slots, values[0], self.turns)
        means = [window_means(known[g.slots], turns[g.slots], self.turns[g.queries]).flatten() for g in self.groups]
        return torch.cat(means)[self.order][None]


def batch_of(cache: Cache, rows: Sequence[Row], device: torch.device, group_size: int) -> Batch:
    """The pending tokens of `rows`."""
    ends = np.cumsum([row.pending for row in rows])
    flat = [
        (row.tokens[position], position, row.turn_at(position), row.slots[position])
        for row in rows
        for position in range(len(row.tokens) - row.pending, len(row.tokens))
    ]
    tokens, positions, turns, own_slots = torch.from_numpy(np.array(flat).T.copy()).to(device)
    groups, order, offset = [], np.empty(len(flat), dtype=np.int64), 0
    for members in _similar(rows, group_size):
        pending = np.array([rows[i].pending for i in members])[:, None]
        steps = np.arange(pending.max())
        queries = ends[members, None] - pending + np.minimum(steps, pending - 1)
        order[queries[steps < pending]] = offset + np.flatnonzero(steps < pending)
        offset += queries.size
        width = max(len(rows[i].slots) for i in members)
        slots = np.array([rows[i].slots + rows[i].slots[-1:] * (width - len(rows[i].slots)) for i in members])
        places = torch.from_numpy(queries).to(device)
        in_place = len(steps) == 1 and device.type == "cpu"
        groups.append(Group(places, positions[places], torch.from_numpy(slots).to(device), in_place))
    return Batch(cache, tokens, positions, turns, own_slots, groups, torch.from_numpy(order).to(device))


def _similar(rows: Sequence[Row], group_size: int) -> Iterator[list[int]]:
    """Indices of rows whose query counts are within a factor of two, with about `group_size` keys per group."""

    def shape(index: int) -> tuple[int, int]:
        return (rows[index].pending - 1).bit_length(), len(rows[index].slots)

    members: list[int] = []
    for index in sorted(range(len(rows)), key=shape):
        size_class, keys = shape(index)
        if members and (size_class != shape(members[0])[0] or len(members) * keys >= group_size):
            yield members
            members = []
        members.append(index)
    yield members


def attend(
    module: Any,
    query: Tensor,  # [1, heads, tokens, dim]
    key: Tensor,  # [1, key heads, tokens, dim]
    value: Tensor,
    attention_mask: None,
    *,
    flat_batch: Batch,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """The function that transformers calls in every layer. Returns [1, tokens, heads, dim]."""
    query, key, value = (tensor[0].transpose(0, 1) for tensor in (query, key, value))
    pools = flat_batch.cache.store(module.layer_idx, flat_batch.slots, key, value)
    # The query heads that share a key head are folded into its queries, so keys are never repeated.
    key_heads, fold = key.shape[1], query.shape[1] // key.shape[1]
    window = others["sliding_window"] if "sliding_window" in others else _configured_window(module)
    outputs = []
    for group in flat_batch.groups:
        q = _gather(query, group.queries).unflatten(1, (key_heads, fold)).transpose(2, 3).flatten(2, 3)
        mask = group.mask(window, fold, q.dtype)
        sinks = None if s_aux is None else s_aux.view(key_heads, fold).repeat(1, group.queries.shape[1])
        weigh = partial(_weights, scale=scaling or q.shape[-1] ** -0.5, mask=mask, softcap=softcap, sinks=sinks)
        if group.in_place and not q.requires_grad:
            output = _one_query(q, *pools, group.reads(pools[0], fold), weigh)
        else:
            k, v = (_gather(pool, group.slots) for pool in pools)
            if softcap is None and sinks is None:
                output = scaled_dot_product_attention(q, k, v, mask, scale=scaling)
            else:  # the fused kernel has neither
                output = weigh(q @ k.mT).to(v.dtype) @ v
        outputs.append(output.unflatten(2, (-1, fold)).transpose(1, 2).reshape(-1, query.shape[1], output.shape[-1]))
    return torch.cat(outputs).index_select(0, flat_batch.order)[None], None


def _configured_window(module: Any) -> int | None:
    """Some families leave the window to transformers' mask, and do not pass it on."""
    kinds = getattr(module.config, "layer_types", None)
    slides = not kinds or kinds[module.layer_idx] == "sliding_attention"
    return getattr(module.config, "sliding_window", None) if slides else None


def _gather(source: Tensor, index: Tensor) -> Tensor:
    """[tokens, heads, dim] at [rows, n] -> [rows, heads, n, dim]"""
    return source.index_select(0, index.flatten()).unflatten(0, index.shape).transpose(1, 2)


def _one_query(q: Tensor, keys: Tensor, values: Tensor, reads: Tensor, weigh: Callable[[Tensor], Tensor]) -> Tensor:
    """A decoding step on a CPU, where the fused kernel is slow for so few queries. Keys and values are read where they
    lie in the cache. The scores are in float32, as the fused kernel's are."""
    keys, places = keys.flatten(0, 1), reads.col_indices().view(*q.shape[:3], -1)
    if keys.dtype == torch.float32:
        products = torch.sparse.sampled_addmm(reads, q.flatten(0, 2), keys.T, beta=0).values().view_as(places)
    else:  # the sparse product has no kernel for 16 bits, so the keys are copied out
        copied = keys.index_select(0, places[:, :, 0].flatten()).unflatten(0, (*q.shape[:2], -1))
        products = q.float() @ copied.float().mT
    weights = weigh(products).to(values.dtype).flatten(0, 2)
    sums = embedding_bag(places.flatten(0, 2), values.flatten(0, 1), per_sample_weights=weights, mode="sum")
    return sums.unflatten(0, q.shape[:3])


def _weights(products: Tensor, scale: float, mask: Tensor, softcap: float | None, sinks: Tensor | None) -> Tensor:
    """From the products of queries and keys [rows, key heads, queries, keys]. Sinks are [key heads, queries]."""
    scores = products.float() * scale
    if softcap is not None:
        scores = torch.tanh(scores / softcap) * softcap
    scores = scores + mask
    if sinks is not None:
        scores = torch.cat([scores, sinks[None, :, :, None].expand(len(scores), -1, -1, -1)], dim=-1)
    return scores.softmax(-1)[..., : products.shape[-1]]


AttentionInterface.register(NAME, attend)
