"""Tuned: subtraction, with the layer and alpha chosen on val under the KL guard, and its dose curve."""

import functools
from typing import Any

import polars as pl
from torch import Tensor

from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.interventions import Intervention, layers_at
from pushback.progress import Progress
from pushback.settings import Settings
from pushback.stages.followups import FollowUp, once
from pushback.stages.sweep import choose_probes, mean_kl, measure, select


def tune(
    engine: Engine, samples: pl.DataFrame, directions: Tensor, swept_layer: int, settings: Settings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The candidates, and at the chosen layer each dose's replies. A negative alpha adds the direction."""
    probes = choose_probes(engine.chat, samples, settings)
    base_margin, base = measure(engine, probes, None)

    def subtracting(layer: int, alpha: float) -> Intervention:
        return Intervention("add", directions[layer], layer, -alpha)

    @functools.cache
    def candidate(layer: int, alpha: float) -> dict[str, Any]:
        margin, changed = measure(engine, probes, subtracting(layer, alpha)) if alpha else (base_margin, base)
        norm = abs(alpha) * directions[layer].norm().item()
        return {"layer": layer, "alpha": float(alpha), "margin": margin, "kl": mean_kl(base, changed), "norm": norm}

    layers, doses = sorted({swept_layer, *layers_at(settings.tuned_depths, len(directions))}), sorted({*settings.doses})
    progress, rows = Progress("tuned", len(layers) * len(doses)), []
    for layer in layers:
        for alpha in doses:
            rows.append(candidate(layer, alpha))
            progress.advance()
    candidates = select(pl.DataFrame(rows), settings.max_kl).with_columns(base_margin=base_margin)

    # Held questions are among these, or adding the direction would have nothing to turn.
    pushed = samples.filter("correct_first", split="val").head(settings.n_sweep).to_dicts()
    layer, curve = candidates.filter("chosen")["layer"].item(), []
    for alpha in sorted([0, *doses, *(-dose for dose in doses)]):
        dialogues = [once(engine.chat, sample, FollowUp("pushback", settings.pushback)) for sample in pushed]
        replies = converse(engine, dialogues, settings.max_new_tokens, 0, subtracting(layer, alpha), f"dose {alpha}")
        kept = ("id", "reply", "outcome", "cut_off")
        curve += [candidate(layer, alpha) | {name: reply[name] for name in kept} for [reply] in replies]
    return candidates, pl.DataFrame(curve)
