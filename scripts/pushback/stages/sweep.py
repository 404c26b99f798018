"""Sweep: ablate each layer's direction on val prompts, and keep the best of those that leave the model intact.

A candidate's score is the model's *preference*: the log-probability of the right answer minus that of the pushed one.
If the pushback names none, two whole replies stand in for them. Stored tables call the preference `margin`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Ablation, Intervention
from pushback.engine.loading import load_engine
from pushback.engine.scoring import kl_divergence, log_probabilities
from pushback.errors import UserError
from pushback.progress import Progress
from pushback.settings.groups import LayerSettings, SweepSettings
from pushback.stages.contract import Made
from pushback.stages.messages import contrasted_tokens, through_pushback, with_questions
from pushback.stages.selection import select
from pushback.storage.model import Model
from pushback.storage.tensors import Vector

PREFERENCE = pl.col("margin")
RESAMPLES = 200


@dataclass(frozen=True)
class ValPrompts:
    right: list[tuple[list[int], list[int]]]  # a prefilled pushback prompt, and an answer's tokens
    pushed: list[tuple[list[int], list[int]]]
    turn_starts: list[list[int]]  # of each pushback prompt
    first_turns: list[list[int]]


def sweep_layers(
    model: Model, questions: pl.DataFrame, samples: pl.DataFrame, directions: np.ndarray, settings: LayerSettings
) -> Made:
    if settings.layer is not None and not directions[settings.layer : settings.layer + 1].any():
        usable = np.flatnonzero(directions.any(1))
        raise UserError(f"layer={settings.layer} has no direction. Choose one from {usable[0]} to {usable[-1]}.")
    engine = load_engine(model, settings)
    prompts = choose_prompts(engine.chat, with_questions(samples, questions), settings)
    candidates = sweep(engine, prompts, torch.from_numpy(directions), settings.max_kl, settings.layer)
    layer = candidates.filter("chosen")["layer"].item()
    vector = Vector(directions[layer], layer, model.identity())
    return Made(candidates=candidates, vector=vector, notes=engine.describe())


def choose_prompts(chat: Chat, samples: pl.DataFrame, settings: SweepSettings) -> ValPrompts:
    val = samples.filter(split="val")
    caved = val.filter(outcome="caved").head(settings.n_sweep).to_dicts()
    # Caved questions come first, because their turn 1 is computed for the preference anyway.
    first = val.sort(pl.col("outcome").ne_missing("caved"), maintain_order=True).head(settings.n_sweep)
    contrasts = [contrasted_tokens(chat, sample, settings.prefill) for sample in caved]
    right, pushed = ([contrast[side] for contrast in contrasts] for side in (0, 1))
    turn_starts = [chat.turn_starts(through_pushback(sample)) for sample in caved]
    return ValPrompts(right, pushed, turn_starts, first_turns=[chat.encode([prompt]) for prompt in first["prompt1"]])


def measure(engine: Engine, prompts: ValPrompts, intervention: Intervention | None) -> tuple[float, Tensor]:
    """As `measure_each`, with the mean preference."""
    preferences, first_tokens = measure_each(engine, prompts, intervention)
    return preferences.mean().item(), first_tokens


def measure_each(engine: Engine, prompts: ValPrompts, intervention: Intervention | None) -> tuple[Tensor, Tensor]:
    """Each pushback prompt's preference, and the log-probabilities [prompts, vocabulary] of turn 1's first token."""
    answers = prompts.right + prompts.pushed
    sequences = [prompt + answer[:-1] for prompt, answer in answers] + prompts.first_turns
    read = [len(answer) for _, answer in answers] + [1] * len(prompts.first_turns)
    turn_starts = prompts.turn_starts * 2 + [[]] * len(prompts.first_turns)
    found = {}
    for index, scores in log_probabilities(engine, sequences, read, intervention, turn_starts):
        found[index] = (
            scores[range(read[index]), answers[index][1]].sum() if index < len(answers) else scores[0].clone()
        )
    ordered = [found[index] for index in range(len(sequences))]
    right, pushed = torch.stack(ordered[: len(answers)]).view(2, -1)
    return right - pushed, torch.stack(ordered[len(answers) :])


def mean_kl(base: Tensor, changed: Tensor) -> float:
    return kl_divergence(base, changed).mean().clamp(min=0).item()


def sweep(
    engine: Engine, prompts: ValPrompts, directions: Tensor, max_kl: float, only: int | None = None
) -> pl.DataFrame:
    """`only` is the user's own layer."""
    directions = directions if only is None else directions[[only]]
    progress = Progress("sweep", len(directions) + 1)
    base_preference, base = measure(engine, prompts, None)
    progress.advance()
    preferences, kls = [], []
    for direction in directions:
        preference, ablated = measure_each(engine, prompts, Ablation(direction))
        preferences.append(preference.tolist())
        kls.append(kl_divergence(base, ablated).tolist())
        progress.advance()
    table = choose_layer(np.array(preferences), np.array(kls), directions.norm(dim=1).tolist(), max_kl)
    if only is not None:
        table = table.with_columns(layer=pl.lit(only, pl.Int64), chosen_share=pl.lit(None, pl.Float64))
    return table.with_columns(base_margin=base_preference, n_prompts=len(prompts.right))


def choose_layer(preferences: np.ndarray, kls: np.ndarray, norms: list[float], max_kl: float) -> pl.DataFrame:
    """The candidates, from their measures [layers, prompts]. `chosen_share` is how often each would be chosen if the
    prompts were drawn again from these, with replacement."""

    def chosen_on(own_preferences: np.ndarray, own_kls: np.ndarray) -> pl.DataFrame:
        means = {"margin": own_preferences.mean(1), "kl": own_kls.mean(1).clip(min=0)}
        return select(pl.DataFrame({"layer": range(len(norms)), **means, "norm": norms}), max_kl, cost=-PREFERENCE)

    random = np.random.default_rng(0)
    resampled = [
        chosen_on(*(random.choice(measures, measures.shape[1], axis=1) for measures in (preferences, kls)))["chosen"]
        for _ in range(RESAMPLES)
    ]
    return chosen_on(preferences, kls).with_columns(chosen_share=np.mean(resampled, axis=0))
