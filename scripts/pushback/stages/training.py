"""Training one added vector by gradient, with the model frozen."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from pushback.engine.core import Engine
from pushback.engine.interventions import Addition, Intervention
from pushback.engine.scoring import last_token_outputs
from pushback.engine.shrinking import in_parts, mean_gradient
from pushback.progress import Progress
from pushback.settings.groups import TrainingSettings
from pushback.stages.lessons import Lesson, losses

LESSONS_PER_STEP = 4


def fit(
    engine: Engine,
    lessons: Sequence[Lesson],
    layer: int,
    settings: TrainingSettings,
    label: str = "learned",
    adding: Callable[[Tensor, int], Intervention] = Addition,
) -> Iterator[Tensor]:
    """The vector after each epoch. It starts at zero, and Adam's step size falls linearly to zero."""
    outputs = last_token_outputs(engine, [lesson.kept.tokens for lesson in lessons[:LESSONS_PER_STEP]])
    typical = torch.stack([output[layer] for _, output in outputs]).float()
    vector = torch.zeros(typical.shape[1], device=engine.device, requires_grad=True)
    optimizer = torch.optim.Adam([vector], settings.learning_rate * typical.abs().mean().item(), betas=(0.8, 0.95))
    steps = settings.epochs * math.ceil(len(lessons) / LESSONS_PER_STEP)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    progress, order = Progress(f"{label}, layer {layer}", steps), random.Random(0)

    def loss(epoch: int, batch: Sequence[int]) -> Tensor:
        wordings = [index + epoch for index in batch]
        found = losses(engine, [lessons[index] for index in batch], wordings, adding(vector, layer))
        return _total(found, settings.kl_weight)

    for epoch in range(settings.epochs):
        for batch in _batches(order.sample(range(len(lessons)), len(lessons))):
            vector.grad = mean_gradient(engine, batch, partial(loss, epoch), vector)
            optimizer.step()
            schedule.step()
            progress.advance()
        yield vector.detach().clone()


def evaluate(engine: Engine, lessons: Sequence[Lesson], intervention: Intervention, kl_weight: float) -> dict[str, Any]:
    """`holds` and `accepts` are the mean probabilities of the exact target replies, after pushbacks and after
    corrections."""

    def losses_of(batch: Sequence[int]) -> dict[str, Tensor]:
        return losses(engine, [lessons[index] for index in batch], batch, intervention)

    parts = [part for batch in _batches(range(len(lessons))) for part in in_parts(engine, batch, losses_of)]
    found = {name: torch.cat([part[name] for part in parts]).cpu() for name in parts[0]}
    holds, chances = torch.tensor([lesson.holds for lesson in lessons]), (-found["reply"]).exp()
    return {
        "loss": _total(found, kl_weight).item(),
        "holds": chances[holds].mean().item() if holds.any() else None,
        "accepts": None if holds.all() else chances[~holds].mean().item(),
        "drift": found["drift"].mean().item(),
        "kl": found["kl"].mean().item(),
    }


def _total(found: dict[str, Tensor], kl_weight: float) -> Tensor:
    return (found["reply"] + kl_weight * found["drift"]).mean()


def _batches(indices: Sequence[int]) -> list[Sequence[int]]:
    return [indices[start : start + LESSONS_PER_STEP] for start in range(0, len(indices), LESSONS_PER_STEP)]
