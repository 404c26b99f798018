"""Going on with smaller batches when the memory runs out."""

import gc
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from pushback.engine.core import Engine
from pushback.errors import is_out_of_memory


def attempt[R](engine: Engine, work: Callable[[], R]) -> R | None:
    """The result of `work`, or None if the memory ran out. The engine's batch size is then halved, and the caller
    starts again from a new cache, since the pass may have stopped at any layer."""
    try:
        return work()
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error) or engine.max_rows == 1:
            raise
    gc.collect()  # only here has the traceback let go of the pass's tensors
    engine.shrink()
    return None


def in_parts[T, R](engine: Engine, items: Sequence[T], work: Callable[[Sequence[T]], R]) -> list[R]:
    """The results of `work` on consecutive parts of `items`. There is one part until the engine's batch shrinks."""
    results, done = [], 0
    while done < len(items):
        size = min(len(items) * engine.max_rows // engine.batch_size, engine.max_rows)
        part = items[done : done + max(1, size)]
        if (result := attempt(engine, partial(work, part))) is not None:
            results.append(result)
            done += len(part)
    return results


def mean_gradient[T](
    engine: Engine, items: Sequence[T], mean_loss: Callable[[Sequence[T]], Tensor], vector: Tensor
) -> Tensor:
    """The gradient of `mean_loss(items)` by `vector`, added up over parts so that a step stays the same."""

    def share(part: Sequence[T]) -> Tensor:
        return torch.autograd.grad(mean_loss(part), vector)[0] * (len(part) / len(items))

    return torch.stack(in_parts(engine, items, share)).sum(0)
