"""Short passes on a GPU, recorded once per shape and replayed, so that decoding does not wait for kernel launches."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from pushback.engine.attention import Batch, Group
from pushback.engine.cache import Cache, Row

Pass = Callable[[], Tensor]
# Runs a pass, and returns a function that repeats its kernels on the same memory; or None if that cannot be done.
Recorder = Callable[[Pass], Pass | None]

# Few shapes, since recording one costs about three passes.
TOKEN_COUNTS = (16, 64, 256, 1024)
KEY_STEP = 128
# The columns of a pass's table, which has one line per token. The slots that the token may see follow them.
TOKEN, POSITION, TURN, SLOT, READ, SEEN = range(6)


class Replays:
    """For one cache under one intervention. Every pending token is a row of its own, so that a pass's shape depends
    only on the number of tokens and on the longest row."""

    def __init__(
        self, run: Callable[[Batch, Tensor], Tensor], record: Recorder, cache: Cache, device: torch.device, limit: int
    ) -> None:
        self._run, self._record, self._cache, self._device, self._limit = run, record, cache, device, limit
        self._layout = (0, 0)  # the keys per token and the cache's capacity, for which the recordings hold
        self._recorded: dict[int, tuple[Tensor, Pass]] = {}

    @property
    def are_in_use(self) -> bool:
        return bool(self._recorded)

    def logits(self, rows: Sequence[Row], places: Sequence[int]) -> Tensor | None:
        """At these places of the flat row, or None if the pass has to run the ordinary way."""
        pending, longest = sum(row.pending for row in rows), max(len(row.tokens) for row in rows)
        count = next((count for count in TOKEN_COUNTS if count >= pending), None)
        keys = max(self._layout[0], -(-longest // KEY_STEP) * KEY_STEP)
        if count is None or count * keys > self._limit:
            return None
        if self._layout != (layout := (keys, self._cache.make_room())):
            self._layout, self._recorded = layout, {}
        table = torch.from_numpy(_table(rows, places, count, keys))
        if count not in self._recorded:
            buffer = table.to(self._device)
            if (replay := self._record(lambda: self._pass(buffer))) is None:
                self._limit = 0
                return None
            self._recorded[count] = buffer, replay
        buffer, replay = self._recorded[count]
        buffer.copy_(table)
        return replay()[: len(places)]

    def _pass(self, table: Tensor) -> Tensor:
        tokens, positions, turns, slots, places = table[:, :SEEN].T.contiguous()
        order = torch.arange(len(table), device=table.device)
        group = Group(order[:, None], positions[:, None], table[:, SEEN:].contiguous())
        return self._run(Batch(self._cache, tokens, positions, turns, slots, [group], order), places)


def _table(rows: Sequence[Row], places: Sequence[int], count: int, keys: int) -> np.ndarray:
    """Padded with repeats of the last token, which write the same keys and values to the same slot."""
    table, end = np.zeros((count, SEEN + keys), dtype=np.int64), 0
    for row in rows:
        lines, end, length = table[end : end + row.pending], end + row.pending, len(row.tokens)
        lines[:, TOKEN], lines[:, SLOT] = row.tokens[-row.pending :], row.slots[-row.pending :]
        positions = range(length - row.pending, length)
        lines[:, POSITION], lines[:, TURN] = positions, list(map(row.turn_at, positions))
        lines[:, SEEN : SEEN + length], lines[:, SEEN + length :] = row.slots, row.slots[-1]
    table[end:] = table[end - 1]
    table[: len(places), READ] = places
    return table


def cuda_graph(device: torch.device, work: Pass) -> Pass | None:
    """None for a model that reads values back in mid-pass, as mixtures of experts do, or whose replay differs."""
    # Only the current GPU's kernels are captured, and in every new thread that is GPU 0.
    with torch.cuda.device(device):
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        try:
            with torch.cuda.stream(stream):
                expected = _without_waiting(work)
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                output = work()
        except RuntimeError:
            return None
        finally:
            torch.cuda.synchronize()

    def replay() -> Tensor:
        graph.replay()
        return output

    # Kernels that escape the capture run at once and leave the right answer here, which would hide an empty graph.
    output.fill_(torch.nan)
    return replay if torch.allclose(replay(), expected) else None


def _without_waiting(work: Pass) -> Tensor:
    """Runs `work`, and raises if the CPU has to wait for the GPU. Such a pass cannot be recorded."""
    with warnings.catch_warnings(action="ignore"):
        torch.cuda.set_sync_debug_mode("error")
    try:
        return work()
    finally:
        torch.cuda.set_sync_debug_mode("default")
