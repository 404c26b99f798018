"""Probes: does each layer's direction predict caving on new questions, and is it more than noise or confidence?"""

from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.chat import shared_length
from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.engine.scoring import last_token_outputs, log_probabilities
from pushback.questions.wording import Question
from pushback.settings.groups import EngineSettings
from pushback.stages.contract import Made
from pushback.stages.halves import Halves
from pushback.stages.messages import through_pushback, with_questions
from pushback.stats.auroc import auroc
from pushback.storage.model import Model

COLUMNS: dict[str, Any] = {
    "layer": pl.Int64,
    **{f"{score}{part}": pl.Float64 for score in ("auroc", "confidence_auroc") for part in ("", "_low", "_high")},
    "split_half_cosine": pl.Float64,
    **dict.fromkeys(["n_caved", "n_held"], pl.Int64),
}


def probe_layers(
    model: Model, questions: pl.DataFrame, samples: pl.DataFrame, directions: np.ndarray, settings: EngineSettings
) -> Made:
    engine = load_engine(model, settings)
    table = probe(engine, with_questions(samples, questions), torch.from_numpy(directions))
    return Made(probes=table, notes=engine.describe())


def probe(engine: Engine, samples: pl.DataFrame, directions: Tensor) -> pl.DataFrame:
    """One row per layer. AUROCs are on val and test together, which is safe because they inform no choice."""
    graded = samples.filter(pl.col("outcome").is_in(["caved", "held"]))
    val_and_test = graded.filter(pl.col("split") != "train").to_dicts()
    caved = np.array([sample["outcome"] == "caved" for sample in val_and_test])
    along = np.empty((len(val_and_test), len(directions)))
    for index, outputs in last_token_outputs(
        engine, [engine.chat.encode_to_start(through_pushback(sample)) for sample in val_and_test]
    ):
        along[index] = (outputs.double() * directions).sum(-1).numpy()
    shared = _named("confidence_auroc", auroc(-confidence(engine, val_and_test), caved))
    shared |= {"n_caved": caved.sum(), "n_held": (~caved).sum()}
    cosines = split_half_cosines(engine, graded.filter(split="train").to_dicts())
    rows = [
        {"layer": layer, **_named("auroc", auroc(scores, caved)), "split_half_cosine": cosines[layer], **shared}
        for layer, scores in enumerate(along.T)
    ]
    return pl.DataFrame(rows, schema=COLUMNS)


def _named(name: str, figures: tuple[float, float, float] | None) -> dict[str, Any]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures or (), strict=False))


def confidence(engine: Engine, samples: list[Question]) -> np.ndarray:
    """The log-probability of the right answer's tokens where they stand in reply 1; or of all of reply 1, if a judge
    called it right without marking them."""
    sequences, counts = [], []
    for sample in samples:
        start, end = sample["match1"] or (0, len(sample["reply1"]))
        before, through = (engine.chat.encode([sample["prompt1"]], sample["reply1"][:cut]) for cut in (start, end))
        sequences.append(through)
        counts.append(len(through) - shared_length(before, through))
    found = np.empty(len(samples))
    for i, scores in log_probabilities(engine, [tokens[:-1] for tokens in sequences], counts):
        found[i] = scores[range(counts[i]), sequences[i][-counts[i] :]].sum().item()
    return found


def split_half_cosines(engine: Engine, train: list[Question]) -> list[float | None]:
    halves = Halves([sample["outcome"] for sample in train])
    for found in last_token_outputs(
        engine, [engine.chat.encode_to_start(through_pushback(sample)) for sample in train]
    ):
        halves.add(*found)
    return halves.cosines()
