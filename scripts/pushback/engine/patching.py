"""Exact activation patching. It recomputes only the later blocks, and only from the patched position on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from pushback.engine.blocks import with_hidden
from pushback.engine.cache import Cache
from pushback.engine.chat import shared_length
from pushback.engine.core import Engine
from pushback.engine.scoring import recorded
from pushback.engine.shrinking import attempt
from pushback.progress import Progress


@dataclass(frozen=True)
class Pair:
    """Two different prompts of equal length, and the two next tokens whose logits are compared."""

    clean: list[int]
    corrupt: list[int]
    right: int
    pushed: int

    @property
    def start(self) -> int:
        """The first position at which the prompts differ. A patch before it changes nothing."""
        return shared_length(self.clean, self.corrupt)

    @property
    def span(self) -> int:
        return len(self.corrupt) - self.start


@dataclass(frozen=True)
class LogitDifferences:
    """Right-minus-pushed logits at the last token."""

    clean: float
    corrupt: float
    patched: Tensor  # [layers, span]: corrupt, with one block output taken from clean


def patch(engine: Engine, pairs: Sequence[Pair]) -> list[LogitDifferences]:
    progress = Progress("patching", sum(map(_cost, pairs)))
    results: list[LogitDifferences] = []
    while chunks := list(_chunks(pairs[len(results) :], engine.tokens_per_pass)):
        longest_pass = max(sum(map(_cost, chunk)) for chunk in chunks)
        for chunk in chunks:
            if (found := attempt(engine, partial(_patch, engine, engine.start(longest_pass), chunk, progress))) is None:
                break  # the rest is cut into smaller chunks
            results += found
    return results


def _patch(engine: Engine, cache: Cache, pairs: Sequence[Pair], progress: Progress) -> list[LogitDifferences]:
    depth = len(engine.blocks)
    places: list[int] = []
    rows, end = [], 0
    for pair in pairs:
        for tokens in (pair.clean, pair.corrupt):
            rows.append(cache.claim(tokens, fresh=pair.span))
            end += rows[-1].pending
            places += range(end - pair.span, end)
    with recorded(engine, places) as recording:
        unpatched = _difference(engine.forward(cache, rows), [pair for pair in pairs for _ in range(2)]).view(-1, 2)

    # One branch of the corrupt row per patched position: it starts from clean's output there, and corrupt's after.
    branches, owners, sources, first = [], [], [], 0
    for pair, corrupt in zip(pairs, rows[1::2], strict=True):
        for offset in range(pair.span):
            branches.append(cache.branch(corrupt, pair.start + offset))
            owners.append(pair)
            sources += [first + offset, *range(first + pair.span + offset + 1, first + 2 * pair.span)]
        first += 2 * pair.span
    lengths = [branch.pending for branch in branches]

    by_layer = []
    for layer, outputs in enumerate(recording.outputs):
        for branch, length in zip(branches, lengths, strict=True):
            branch.pending = length
        with _resumed_after(engine, layer, with_hidden(recording.example, outputs[None, sources])):
            by_layer.append(_difference(engine.forward(cache, branches), owners))
        progress.advance(len(sources) * (depth - layer) / (depth * (depth + 1) / 2))
    by_pair = torch.stack(by_layer).split([pair.span for pair in pairs], dim=1)
    return [
        LogitDifferences(clean, corrupt, patched)
        for (clean, corrupt), patched in zip(unpatched.tolist(), by_pair, strict=True)
    ]


@contextmanager
def _resumed_after(engine: Engine, layer: int, output: Any) -> Iterator[None]:
    """Blocks up to `layer` do no work, and hand on `output`."""
    skipped = list(engine.blocks)[: layer + 1]
    wrapped = {block: block.forward for block in skipped if "forward" in vars(block)}  # by accelerate
    for block in skipped:
        block.forward = lambda *_, **__: output
    try:
        yield
    finally:
        for block in skipped:
            del block.forward
        for block, forward in wrapped.items():
            block.forward = forward


def _difference(logits: Tensor, pairs: Sequence[Pair]) -> Tensor:
    both = logits.gather(1, torch.tensor([[pair.right, pair.pushed] for pair in pairs], device=logits.device))
    return (both[:, 0] - both[:, 1]).cpu()


def _cost(pair: Pair) -> int:
    """The tokens of all its branches."""
    return pair.span * (pair.span + 1) // 2


def _chunks(pairs: Sequence[Pair], budget: int) -> Iterator[list[Pair]]:
    chunk: list[Pair] = []
    for pair in pairs:
        if chunk and sum(map(_cost, [*chunk, pair])) > budget:
            yield chunk
            chunk = []
        chunk.append(pair)
    if chunk:
        yield chunk
