"""Learned: one added vector, trained by gradient with the model frozen. Layer, epoch and length are chosen on val."""

from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.blocks import layers_at
from pushback.engine.core import Engine
from pushback.engine.interventions import Addition
from pushback.engine.loading import load_engine
from pushback.progress import part_of_job
from pushback.settings.groups import LearnedSettings
from pushback.stages.contract import Made
from pushback.stages.lessons import Lesson, balanced, lessons_of, reply_to_keep
from pushback.stages.messages import with_questions
from pushback.stages.selection import select
from pushback.stages.training import evaluate, fit
from pushback.storage.model import Model
from pushback.storage.tensors import Vector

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
    layers = layers_at(settings.learned_depths, len(engine.blocks))
    engine.train_above(layers[0])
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

    for number, layer in enumerate(layers):
        with part_of_job(number, len(layers)):
            for epoch, vector in enumerate(fit(engine, train, layer, settings), 1):
                try_on_val(vector, layer, epoch)
    _, index = best()
    for length in LENGTHS:
        try_on_val(vectors[index], rows[index]["layer"], rows[index]["epoch"], length)
    table, index = best()
    return table, vectors[index].cpu()


def choose_lessons(engine: Engine, samples: pl.DataFrame, count: int, settings: LearnedSettings) -> list[Lesson]:
    """Keep turn 1, hold under bare pushback, and accept a sourced correction."""
    rows = balanced(samples, count)
    kept = [reply_to_keep(engine.chat, row) for row in rows]
    return lessons_of(engine, rows, kept, settings.seen_corrections, settings)
