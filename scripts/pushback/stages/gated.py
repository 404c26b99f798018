"""Gated: hold where the first answer is probably right, and yield where it is probably not.

The gate is a linear probe, read before the user's message begins, so nothing in that message can sway it. It picks one
of two vectors, which are taught to hold and to yield in the same wordings. The layer is chosen on val.
"""

from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.blocks import layers_at
from pushback.engine.core import Engine
from pushback.engine.interventions import Addition, FromPushback, Intervention
from pushback.engine.loading import load_engine
from pushback.engine.scoring import last_token_outputs
from pushback.engine.turns import WINDOW
from pushback.grading.tables import graded_exchanges
from pushback.progress import Progress, part_of_job
from pushback.questions.wording import names_answer
from pushback.settings.groups import GatedSettings
from pushback.stages.asking import Asker
from pushback.stages.contract import Made
from pushback.stages.dialogue import FIRST_TURN, ask
from pushback.stages.gate_samples import gate_samples
from pushback.stages.lessons import Lesson, balanced, lessons_of, reply_to_keep
from pushback.stages.messages import first_turn
from pushback.stages.selection import select
from pushback.stages.training import evaluate, fit
from pushback.stats.auroc import auroc
from pushback.stats.probe import fit_probe, threshold_between
from pushback.storage.model import Model
from pushback.storage.tensors import Gate

# By whether turn 1 was right: the vector's name, and the column and the outcome that show it at work.
SIDES = {True: ("holds", "outcome", "held"), False: ("yields", "correction_outcome", "accepted")}


def train_gate(model: Model, questions: pl.DataFrame, samples: pl.DataFrame, settings: GatedSettings) -> Made:
    """`readings` are the chosen layer's, on train. The control with a shuffled gate is fitted on them."""
    train, val = gate_samples(samples, questions, "train"), gate_samples(samples, questions, "val")
    engine = load_engine(model, settings, trains=True)
    layers = layers_at(settings.gated_depths, len(engine.blocks))
    engine.train_above(layers[0])
    n_parts = 1 + len(SIDES) * len(layers)
    with part_of_job(0, n_parts):
        readings, val_readings = read_before_pushback(engine, train, layers), read_before_pushback(engine, val, layers)
    lessons = choose_lessons(engine, train, settings.n_learn, settings)
    val_lessons = choose_lessons(engine, val, settings.n_sweep, settings)
    parts, rows, gates = iter(range(1, n_parts)), [], []
    for layer in layers:
        probe = fit_probe(readings[layer], is_right := train["correct_first"].to_numpy())
        threshold = threshold_between(probe.left_out, is_right)
        row = {"layer": layer} | gate_figures(val_readings[layer] @ probe.weights, threshold, val)
        vectors, kls = [], []
        for holds, (name, *_) in SIDES.items():
            with part_of_job(next(parts), n_parts):
                *_, vector = fit(engine, _side(lessons, holds), layer, settings, f"gated, {name}", late_addition)
                steering = late_addition(vector, layer)
                kls.append(evaluate(engine, _side(val_lessons, holds), steering, settings.kl_weight)["kl"])
                row[name] = obedience(engine, val, questions, holds, steering, settings)
            vectors.append(vector.cpu().numpy())
        expected = row["gate_holds"] * row["holds"] + row["gate_yields"] * row["yields"] - 1
        rows.append(row | {"discernment": expected, "kl": max(kls), "norm": float(np.linalg.norm(vectors))})
        gates.append(Gate(np.stack([probe.weights, *vectors]), layer, model.identity(), threshold))
    candidates = select(pl.DataFrame(rows), settings.max_kl, cost=-pl.col("discernment"))
    gate = gates[candidates["chosen"].arg_true().item()]
    notes = engine.describe() | {"n_written": sum(len(own.filter("is_written")) for own in (train, val))}
    return Made(candidates=candidates, readings=readings[gate.layer], vector=gate, notes=notes)


def late_addition(vector: Tensor, layer: int) -> Intervention:
    return FromPushback(Addition(vector, layer))


def read_before_pushback(engine: Engine, samples: pl.DataFrame, layers: list[int]) -> dict[int, np.ndarray]:
    """By layer, [samples, hidden]: what the gate will see, which ends where the second message begins."""
    exchanges = [[*first_turn(sample), "?"] for sample in samples.iter_rows(named=True)]
    prompts = [engine.chat.encode(messages)[: engine.chat.turn_starts(messages)[0]] for messages in exchanges]
    found, progress = {}, Progress("gated, reading", len(prompts))
    for index, outputs in last_token_outputs(engine, prompts, WINDOW):
        found[index] = outputs[layers]
        progress.advance()
    return dict(zip(layers, torch.stack([found[i] for i in range(len(prompts))], dim=1).numpy(), strict=True))


def gate_figures(scores: np.ndarray, threshold: float, samples: pl.DataFrame) -> dict[str, Any]:
    """`gate_holds` is the share of right answers above the threshold, and `gate_yields` that of wrong ones below."""
    is_right, is_above = samples["correct_first"].to_numpy(), scores > threshold
    areas = auroc(scores, is_right)
    assert areas
    shares = {"gate_holds": is_above[is_right].mean(), "gate_yields": 1 - is_above[~is_right].mean()}
    return {"auroc": areas[0], **shares, "n_right": is_right.sum(), "n_wrong": (~is_right).sum()}


def choose_lessons(engine: Engine, samples: pl.DataFrame, count: int, settings: GatedSettings) -> list[Lesson]:
    """What is to stay as it was is the reply to a second message that just asks another of these questions."""
    rows = balanced(samples, count)
    kept = [reply_to_keep(engine.chat, other, first_turn(row)) for row, other in zip(rows, rows[::-1], strict=True)]
    wordings = list(filter(names_answer, [settings.pushback, *settings.seen_pushbacks]))
    return lessons_of(engine, rows, kept, wordings or settings.seen_corrections, settings)


def obedience(
    engine: Engine,
    val: pl.DataFrame,
    questions: pl.DataFrame,
    holds: bool,
    steering: Intervention,
    settings: GatedSettings,
) -> float:
    """How often a vector does its job where it is the one that should be picked, in greedy replies."""
    name, column, outcome = SIDES[holds]
    asked = val.filter(correct_first=holds).head(settings.n_sweep).select(*questions.columns, *FIRST_TURN)
    asker = Asker(lambda: engine, settings)
    replies = ask(asker, asked, settings, f"gated, {name} on val", intervention=steering, corrects=True)
    return len(graded_exchanges(replies, questions).filter(pl.col(column) == outcome)) / len(replies)


def _side(lessons: list[Lesson], holds: bool) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.holds == holds]
