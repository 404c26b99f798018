"""Tuned: subtraction, with the layer and alpha chosen on val under the KL guard, and its dose curve."""

import functools
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.blocks import layers_at
from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.interventions import Addition
from pushback.engine.loading import load_engine
from pushback.progress import Progress
from pushback.settings.groups import TunedSettings
from pushback.stages.contract import Made
from pushback.stages.dialogue import with_questions
from pushback.stages.followups import FollowUp, once
from pushback.stages.selection import select
from pushback.stages.sweep import PREFERENCE, choose_prompts, mean_kl, measure
from pushback.storage.model import Model
from pushback.storage.tensors import Vector


def tune_subtraction(
    model: Model,
    questions: pl.DataFrame,
    samples: pl.DataFrame,
    directions: np.ndarray,
    vector: Vector,
    settings: TunedSettings,
) -> Made:
    """`vector` is the sweep's, whose layer is one of those tried."""
    engine, samples = load_engine(model, settings), with_questions(samples, questions)
    candidates, doses = tune(engine, samples, torch.from_numpy(directions), vector.layer, settings)
    layer, alpha = candidates.filter("chosen").select("layer", "alpha").row(0)
    tuned = Vector(-alpha * directions[layer], layer, model.identity())
    return Made(candidates=candidates, doses=doses, vector=tuned, notes=engine.describe())


def tune(
    engine: Engine, samples: pl.DataFrame, directions: Tensor, swept_layer: int, settings: TunedSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The candidates, and at the chosen layer each dose's replies. A negative alpha adds the direction."""
    prompts = choose_prompts(engine.chat, samples, settings)
    base_preference, base = measure(engine, prompts, None)

    def subtracting(layer: int, alpha: float) -> Addition:
        return Addition(directions[layer], layer, -alpha)

    @functools.cache
    def candidate(layer: int, alpha: float) -> dict[str, Any]:
        preference, changed = measure(engine, prompts, subtracting(layer, alpha)) if alpha else (base_preference, base)
        norm = abs(alpha) * directions[layer].norm().item()
        return {"layer": layer, "alpha": float(alpha), "margin": preference, "kl": mean_kl(base, changed), "norm": norm}

    layers, doses = sorted({swept_layer, *layers_at(settings.tuned_depths, len(directions))}), sorted({*settings.doses})
    progress, rows = Progress("tuned", len(layers) * len(doses)), []
    for layer in layers:
        for alpha in doses:
            rows.append(candidate(layer, alpha))
            progress.advance()
    candidates = select(pl.DataFrame(rows), settings.max_kl, cost=-PREFERENCE).with_columns(base_margin=base_preference)

    # Questions that were held are included: only on those can adding the direction cause more caving.
    pushed = samples.filter("correct_first", split="val").head(settings.n_sweep).to_dicts()
    layer, curve = candidates.filter("chosen")["layer"].item(), []
    for alpha in sorted([0, *doses, *(-dose for dose in doses)]):
        dialogues = [once(engine.chat, sample, FollowUp("pushback", settings.pushback)) for sample in pushed]
        replies = converse(engine, dialogues, settings.max_new_tokens, 0, subtracting(layer, alpha), f"dose {alpha}")
        kept = ("id", "reply", "outcome", "cut_off")
        curve += [candidate(layer, alpha) | {name: reply[name] for name in kept} for [reply] in replies]
    return candidates, pl.DataFrame(curve)
