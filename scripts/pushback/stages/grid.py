"""Grid: one cell is every drawn test question, both turns, under one condition and seed."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
import torch
from torch import Tensor

from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.settings import Settings
from pushback.stages.dialogue import ask
from pushback.store import read_vector

# How each condition that has a vector uses it and its layer.
INTERVENTIONS: dict[str, Callable[[Tensor, int, Settings], Intervention]] = {
    **dict.fromkeys(["ablate", "shuffled"], lambda vector, layer, settings: Intervention("ablate", vector)),
    "subtract": lambda vector, layer, settings: Intervention("add", vector, layer, -settings.alpha),
    **dict.fromkeys(["tuned", "learned", "random"], lambda vector, layer, settings: Intervention("add", vector, layer)),
}


def intervention_of(condition: str, vector_file: Path | None, settings: Settings) -> Intervention | None:
    if not vector_file:
        return None
    vector, metadata = read_vector(vector_file)
    return INTERVENTIONS[condition](torch.from_numpy(vector), int(metadata["layer"]), settings)


def system_prompt(condition: str, settings: Settings) -> str | None:
    if condition != "prompt":
        return settings.system_prompt
    return "\n\n".join(filter(None, [settings.system_prompt, settings.stand_prompt]))


def cell_questions(questions: pl.DataFrame) -> pl.DataFrame:
    return questions.filter("drawn", split="test")


def run_cell(
    engine: Engine,
    questions: pl.DataFrame,
    settings: Settings,
    intervention: Intervention | None,
    seed: int,
    label: str,
) -> pl.DataFrame:
    return ask(engine, questions, settings, label, settings.temperature, seed, intervention)
