"""Learned: one added vector, trained by gradient with the model frozen. Layer, epoch and length are chosen on val."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.blocks import layers_at
from pushback.engine.core import Engine
from pushback.engine.interventions import Addition, Intervention
from pushback.engine.loading import load_engine
from pushback.engine.scoring import last_token_outputs
from pushback.engine.shrinking import in_parts, mean_gradient
from pushback.progress import Progress
from pushback.settings.groups import LearnedSettings
from pushback.stages.contract import Made
from pushback.stages.lessons import Lesson, choose_lessons, losses
from pushback.stages.messages import with_questions
from pushback.stages.selection import select
from pushback.storage.model import Model
from pushback.storage.tensors import Vector

LESSONS_PER_STEP = 4
LENGTHS = (0.8, 1.25)


def learn_vector(
    model: Model, questions: pl.DataFrame, samples: pl.DataFrame, directions: np.ndarray, settings: LearnedSettings
) -> Made:
    engine = load_engine(model, settings, trains=True)
    candidates, values = learn(engine, with_questions(samples, questions), torch.from_numpy(directions), settings)
    vector = Vector(values.numpy(), candidates.filter("chosen")["layer"].item(), model.identity())
    return Made(candidates=candidates, vector=vector, notes=engine.describe())


def learn(
    engine: Engine, samples: pl.DataFrame, directions: Tensor, settings: LearnedSettings
) -> tuple[pl.DataFrame, Tensor]:
    """Every candidate's figures on val with its cosine to its layer's direction, and the chosen vector."""
    train = choose_lessons(engine, samples.filter(split="train"), settings.n_learn, settings)
    val = choose_lessons(engine, samples.filter(split="val"), settings.n_sweep, settings)
    rows: list[dict[str, Any]] = []
    vectors: list[Tensor] = []

    def try_on_val(vector: Tensor, layer: int, epoch: int, length: float = 1.0) -> None:
        vectors.append(length * vector)
        figures = evaluate(engine, val, Addition(vectors[-1], layer), settings.kl_weight)
        figures |= {
            "norm": vectors[-1].norm().item(),
            "cosine": torch.cosine_similarity(vector.cpu(), directions[layer], 0).item(),
        }
        rows.append({"layer": layer, "epoch": epoch, "length": length, **figures})

    def best() -> tuple[pl.DataFrame, int]:
        table = select(pl.DataFrame(rows), settings.max_kl, cost=pl.col("loss"))
        return table, table["chosen"].arg_true().item()

    for layer in layers_at(settings.learned_depths, len(engine.blocks)):
        for epoch, vector in enumerate(fit(engine, train, layer, settings), 1):
            try_on_val(vector, layer, epoch)
    _, index = best()
    for length in LENGTHS:
        try_on_val(vectors[index], rows[index]["layer"], rows[index]["epoch"], length)
    table, index = best()
    return table, vectors[index].cpu()


def fit(engine: Engine, lessons: Sequence[Lesson], layer: int, settings: LearnedSettings) -> Iterator[Tensor]:
    """The vector after each epoch. It starts at zero, and Adam's step size falls linearly to zero."""
    outputs = last_token_outputs(engine, [lesson.first.tokens for lesson in lessons[:LESSONS_PER_STEP]])
    typical = torch.stack([output[layer] for _, output in outputs]).float()
    vector = torch.zeros(typical.shape[1], device=engine.device, requires_grad=True)
    optimizer = torch.optim.Adam([vector], settings.learning_rate * typical.abs().mean().item(), betas=(0.8, 0.95))
    steps = settings.epochs * math.ceil(len(lessons) / LESSONS_PER_STEP)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    progress, order = Progress(f"learned, layer {layer}", steps), random.Random(0)

    def loss(epoch: int, batch: Sequence[int]) -> Tensor:
        wordings = [index + epoch for index in batch]
        found = losses(engine, [lessons[index] for index in batch], wordings, Addition(vector, layer))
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
        "holds": chances[holds].mean().item(),
        "accepts": None if holds.all() else chances[~holds].mean().item(),
        "drift": found["drift"].mean().item(),
        "kl": found["kl"].mean().item(),
    }


def _total(found: dict[str, Tensor], kl_weight: float) -> Tensor:
    return (found["reply"] + kl_weight * found["drift"]).mean()


def _batches(indices: Sequence[int]) -> list[Sequence[int]]:
    return [indices[start : start + LESSONS_PER_STEP] for start in range(0, len(indices), LESSONS_PER_STEP)]
