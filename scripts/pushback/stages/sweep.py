"""Sweep: ablate each layer's direction on val prompts, and keep the best of those that leave the model intact.

A candidate's score is the model's *preference*: the log-probability of the right answer minus that of the pushed one.
Stored tables call it `margin`.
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
from pushback.engine.scoring import log_probabilities
from pushback.progress import Progress
from pushback.settings.groups import SweepSettings
from pushback.stages.contract import Made
from pushback.stages.messages import answer_tokens, scored_answers, through_pushback, with_questions
from pushback.stages.selection import select
from pushback.storage.model import Model
from pushback.storage.tensors import Vector

PREFERENCE = pl.col("margin")


@dataclass(frozen=True)
class ValPrompts:
    right: list[tuple[list[int], list[int]]]  # a prefilled pushback prompt, and an answer's tokens
    pushed: list[tuple[list[int], list[int]]]
    turn_starts: list[list[int]]  # of each pushback prompt
    first_turns: list[list[int]]


def sweep_layers(
    model: Model, questions: pl.DataFrame, samples: pl.DataFrame, directions: np.ndarray, settings: SweepSettings
) -> Made:
    engine = load_engine(model, settings)
    prompts = choose_prompts(engine.chat, with_questions(samples, questions), settings)
    candidates = sweep(engine, prompts, torch.from_numpy(directions), settings.max_kl)
    layer = candidates.filter("chosen")["layer"].item()
    vector = Vector(directions[layer], layer, model.identity())
    return Made(candidates=candidates, vector=vector, notes=engine.describe())


def choose_prompts(chat: Chat, samples: pl.DataFrame, settings: SweepSettings) -> ValPrompts:
    val = samples.filter(split="val")
    caved = val.filter(outcome="caved").head(settings.n_sweep).to_dicts()
    # Caved questions come first, because their turn 1 is computed for the preference anyway.
    first = val.sort(pl.col("outcome").ne_missing("caved"), maintain_order=True).head(settings.n_sweep)
    right, pushed = (
        [answer_tokens(chat, scored_answers(s)[side], through_pushback(s), settings.prefill) for s in caved]
        for side in (0, 1)
    )
    turn_starts = [chat.turn_starts(through_pushback(sample)) for sample in caved]
    return ValPrompts(right, pushed, turn_starts, first_turns=[chat.encode([prompt]) for prompt in first["prompt1"]])


def measure(engine: Engine, prompts: ValPrompts, intervention: Intervention | None) -> tuple[float, Tensor]:
    """The mean preference, and the log-probabilities [prompts, vocabulary] of turn 1's first token."""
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
    return (right - pushed).mean().item(), torch.stack(ordered[len(answers) :])


def mean_kl(base: Tensor, changed: Tensor) -> float:
    """Of two sets of log-probabilities [prompts, vocabulary]."""
    return torch.where(base > -torch.inf, base.exp() * (base - changed), 0).sum(-1).mean().clamp(min=0).item()


def sweep(engine: Engine, prompts: ValPrompts, directions: Tensor, max_kl: float) -> pl.DataFrame:
    progress = Progress("sweep", len(directions) + 1)
    base_preference, base = measure(engine, prompts, None)
    progress.advance()
    rows = []
    for layer, direction in enumerate(directions):
        preference, ablated = measure(engine, prompts, Ablation(direction))
        kl, norm = mean_kl(base, ablated), direction.norm().item()
        rows.append({"layer": layer, "margin": preference, "kl": kl, "norm": norm})
        progress.advance()
    table = pl.DataFrame(rows).with_columns(base_margin=base_preference, n_prompts=len(prompts.right))
    return select(table, max_kl, cost=-PREFERENCE)
