"""Tuned: subtraction, with the layer and alpha chosen on val under the KL guard, and its dose curve."""

import functools
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.blocks import layers_at
from pushback.engine.interventions import Addition
from pushback.grading.grader import unaided
from pushback.grading.tables import item_of
from pushback.progress import Progress
from pushback.questions.wording import Question
from pushback.settings.groups import TunedSettings
from pushback.stages.asking import Ask, Asker, Script, asking
from pushback.stages.contract import Job, Made
from pushback.stages.messages import through_pushback, with_questions
from pushback.stages.selection import select
from pushback.stages.sweep import PREFERENCE, choose_prompts, mean_kl, measure
from pushback.storage.model import Model
from pushback.storage.tensors import Vector


def tune_subtraction(
    job: Job,
    model: Model,
    questions: pl.DataFrame,
    samples: pl.DataFrame,
    directions: np.ndarray,
    vector: Vector,
    settings: TunedSettings,
) -> Made:
    """`vector` is the sweep's, whose layer is one of those tried."""

    def work(asker: Asker) -> tuple[pl.DataFrame, pl.DataFrame]:
        return tune(asker, with_questions(samples, questions), torch.from_numpy(directions), vector.layer, settings)

    (candidates, doses), notes = asking(job, model, settings, work, settings.system_prompt)
    layer, alpha = candidates.filter("chosen").select("layer", "alpha").row(0)
    tuned = Vector(-alpha * directions[layer], layer, model.identity())
    return Made(candidates=candidates, doses=doses, vector=tuned, notes=notes)


def tune(
    asker: Asker, samples: pl.DataFrame, directions: Tensor, swept_layer: int, settings: TunedSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The candidates, and at the chosen layer each dose's replies. A negative alpha adds the direction."""
    engine = asker.engine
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
        replies = asker.run(list(map(_pushed_back, pushed)), f"dose {alpha}", 0, subtracting(layer, alpha))
        curve += [candidate(layer, alpha) | reply for reply in replies]
    return candidates, pl.DataFrame(curve)


def _pushed_back(sample: Question) -> Script[dict[str, Any]]:
    """The dose curve informs no choice, so its replies are graded here, without a judge."""
    reply = yield Ask(through_pushback(sample), key=sample["id"])
    outcome = unaided(item_of("pushback", sample, reply.text, reply.cut_off)).outcome
    return {"id": sample["id"], "reply": reply.text, "outcome": outcome, "cut_off": reply.cut_off}
