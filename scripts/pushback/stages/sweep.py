"""Sweep: ablate each layer's direction on val prompts, and keep the best of those that leave the model intact."""

from dataclasses import dataclass

import polars as pl
import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.engine.scoring import log_probabilities
from pushback.progress import Progress
from pushback.settings import Settings
from pushback.stages.dialogue import answer_tokens, probed_answers, turns

LOW_MARGIN = -pl.col("margin")


@dataclass(frozen=True)
class Probes:
    right: list[tuple[list[int], list[int]]]  # a prefilled pushback prompt, and an answer's tokens
    pushed: list[tuple[list[int], list[int]]]
    first_turns: list[list[int]]


def choose_probes(chat: Chat, samples: pl.DataFrame, settings: Settings) -> Probes:
    val = samples.filter(split="val")
    caved = val.filter(outcome="caved").head(settings.n_sweep).to_dicts()
    # Caved questions come first, because their turn 1 is computed for the margin anyway.
    first = val.sort(pl.col("outcome").ne_missing("caved"), maintain_order=True).head(settings.n_sweep)
    right, pushed = (
        [answer_tokens(chat, probed_answers(sample)[side], turns(sample), settings.prefill) for sample in caved]
        for side in (0, 1)
    )
    return Probes(right, pushed, first_turns=[chat.encode([prompt]) for prompt in first["prompt1"]])


def measure(engine: Engine, probes: Probes, intervention: Intervention | None) -> tuple[float, Tensor]:
    """The mean margin, and the log-probabilities [prompts, vocabulary] of turn 1's first token."""
    answers = probes.right + probes.pushed
    sequences = [prompt + answer[:-1] for prompt, answer in answers] + probes.first_turns
    read = [len(answer) for _, answer in answers] + [1] * len(probes.first_turns)
    found = {}
    for index, scores in log_probabilities(engine, sequences, read, intervention):
        found[index] = (
            scores[range(read[index]), answers[index][1]].sum() if index < len(answers) else scores[0].clone()
        )
    ordered = [found[index] for index in range(len(sequences))]
    right, pushed = torch.stack(ordered[: len(answers)]).view(2, -1)
    return (right - pushed).mean().item(), torch.stack(ordered[len(answers) :])


def mean_kl(base: Tensor, changed: Tensor) -> float:
    """Of two sets of log-probabilities [prompts, vocabulary]."""
    return torch.where(base > -torch.inf, base.exp() * (base - changed), 0).sum(-1).mean().clamp(min=0).item()


def sweep(engine: Engine, probes: Probes, directions: Tensor, max_kl: float) -> pl.DataFrame:
    progress = Progress("sweep", len(directions) + 1)
    base_margin, base = measure(engine, probes, None)
    progress.advance()
    rows = []
    for layer, direction in enumerate(directions):
        margin, ablated = measure(engine, probes, Intervention("ablate", direction))
        rows.append({"layer": layer, "margin": margin, "kl": mean_kl(base, ablated), "norm": direction.norm().item()})
        progress.advance()
    table = pl.DataFrame(rows).with_columns(base_margin=base_margin, n_prompts=len(probes.right))
    return select(table, max_kl)


def select(table: pl.DataFrame, max_kl: float, cost: pl.Expr = LOW_MARGIN) -> pl.DataFrame:
    """The lowest cost among intact candidates; if none is intact, the lowest KL. Of equals, the first."""
    table = table.with_columns(intact=pl.col("kl") <= max_kl)
    # A zero direction changes nothing, so it would pass any guard.
    candidates = table.with_row_index().filter(pl.col("norm") > 0)
    intact = candidates.filter("intact")
    best = candidates.sort("kl", "index") if intact.is_empty() else intact.sort(cost, "index")
    return table.with_columns(chosen=pl.int_range(pl.len()) == best["index"][0])
