"""Grid: one cell is every drawn test question, both turns, under one condition and seed."""

from collections.abc import Callable

import polars as pl
from torch import Tensor

from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.settings import Settings
from pushback.stages.dialogue import ask

# How each condition other than base uses the vector and its layer.
INTERVENTIONS: dict[str, Callable[[Tensor, int, Settings], Intervention]] = {
    "ablate": lambda vector, layer, settings: Intervention("ablate", vector),
    "subtract": lambda vector, layer, settings: Intervention("add", vector, layer, -settings.alpha),
}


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
