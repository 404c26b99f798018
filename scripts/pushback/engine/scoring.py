"""Reading log-probabilities and block outputs from fixed token sequences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from pushback.engine.blocks import hidden_of
from pushback.engine.cache import Cache, Row
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention, applied
from pushback.engine.shrinking import attempt

# For each sequence, its `Chat.turn_starts`. Without them, an intervention sees every token as part of turn 1.
TurnStarts = Sequence[Sequence[int]] | None


def log_probabilities(
    engine: Engine,
    sequences: Sequence[list[int]],
    read: Sequence[int],
    intervention: Intervention | None = None,
    turn_starts: TurnStarts = None,
) -> Iterator[tuple[int, Tensor]]:
    """For each sequence, in any order: its index, and the next-token log-probabilities [read[i], vocabulary] after
    each of its last `read[i]` tokens. Beginnings that sequences share are computed once."""

    def run(cache: Cache, rows: list[Row], counts: list[int]) -> Sequence[Tensor]:
        with applied(engine.model, intervention):
            return engine.forward(cache, rows, counts).log_softmax(-1).split(counts)

    return _in_passes(engine, run, sequences, read, turn_starts)


def kl_divergence(base: Tensor, changed: Tensor) -> Tensor:
    """At each token, of two sets of log-probabilities [..., vocabulary]."""
    return torch.where(base > -torch.inf, base.exp() * (base - changed), 0).sum(-1)


def one_pass(
    engine: Engine,
    sequences: Sequence[list[int]],
    read: Sequence[int],
    intervention: Intervention | None,
    turn_starts: TurnStarts = None,
) -> tuple[Tensor, ...]:
    """As `log_probabilities`, in order and from a cache of its own, so that an engine that trains can differentiate
    them by the intervention's vector."""
    cache = Cache(0)
    rows = [cache.claim(tokens, read[i], turn_starts[i] if turn_starts else ()) for i, tokens in enumerate(sequences)]
    with applied(engine.model, intervention):
        return engine.forward(cache, rows, read).log_softmax(-1).split(list(read))


def last_token_outputs(engine: Engine, sequences: Sequence[list[int]], count: int = 1) -> Iterator[tuple[int, Tensor]]:
    """For each sequence, in any order: its index, and every block's output [layers, hidden] at its last token, or the
    mean over its last `count`."""

    def run(cache: Cache, rows: list[Row], counts: list[int]) -> Sequence[Tensor]:
        ends = zip(accumulate(row.pending for row in rows), counts, strict=True)
        with recorded(engine, [place for end, own in ends for place in range(end - own, end)]) as recording:
            engine.forward(cache, rows)
        outputs = torch.stack([output.cpu() for output in recording.outputs], dim=1)
        return [own.float().mean(0) for own in outputs.split(counts)]

    return _in_passes(engine, run, sequences, [min(count, len(tokens)) for tokens in sequences])


class Recording:
    def __init__(self, places: Sequence[int]) -> None:
        self.places = list(places)
        self.outputs: list[Tensor] = []  # per block: [places, hidden]
        self.example: Any = None  # a whole return value, to show whether it is a tuple

    def __call__(self, _block: Any, _args: Any, output: Any) -> None:
        self.outputs.append(hidden_of(output)[0, self.places])
        self.example = output


@contextmanager
def recorded(engine: Engine, places: Sequence[int]) -> Iterator[Recording]:
    """Record every block's output at places of the flat row, for one pass. Read from the blocks themselves, because
    the last of transformers' `hidden_states` comes after the final norm."""
    recording = Recording(places)
    with ExitStack() as hooks:
        for block in engine.blocks:
            hooks.enter_context(block.register_forward_hook(recording))
        yield recording


def _in_passes(
    engine: Engine,
    run: Callable[[Cache, list[Row], list[int]], Sequence[Tensor]],
    sequences: Sequence[list[int]],
    read: Sequence[int],
    turn_starts: TurnStarts = None,
) -> Iterator[tuple[int, Tensor]]:
    """Each sequence's index, and what `run` returns for its row. They go in sorted order, where each shares most with
    the one before it, so only the last row of a pass is kept in the cache for the next."""
    cache = engine.start(engine.tokens_per_pass)
    waiting = sorted(range(len(sequences)), key=lambda index: sequences[index], reverse=True)
    kept: list[Row] = []
    while waiting:
        indices, rows, tokens, reads = [], [], 0, 0
        while waiting and tokens < engine.tokens_per_pass and reads < engine.max_reads:
            indices.append(index := waiting.pop())
            rows.append(cache.claim(sequences[index], read[index], turn_starts[index] if turn_starts else ()))
            tokens, reads = tokens + rows[-1].pending, reads + read[index]
        if (found := attempt(engine, partial(run, cache, rows, [read[index] for index in indices]))) is None:
            cache, kept, waiting = engine.start(engine.tokens_per_pass), [], waiting + indices[::-1]
            continue
        yield from zip(indices, found, strict=True)
        for row in kept + rows[:-1]:
            cache.release(row)
        kept = rows[-1:]
