"""The controls of `gated`. Each keeps its two vectors, and changes only what picks between them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.engine.scoring import log_probabilities
from pushback.settings.groups import EngineSettings
from pushback.stages.contract import Made
from pushback.stages.gate_samples import gate_samples
from pushback.stages.gated import gate_figures, late_addition
from pushback.stages.treatments import Parts, Treatment
from pushback.stats.probe import fit_probe, threshold_between
from pushback.storage.model import Model
from pushback.storage.tensors import Gate

# A reply's confidence, from the log-probabilities of its tokens.
MEASURES: dict[str, Callable[[Tensor], Tensor]] = {"sum": torch.sum, "mean": torch.mean, "min": torch.min}


def shuffle_gate(questions: pl.DataFrame, samples: pl.DataFrame, readings: np.ndarray, vector: Gate) -> Made:
    """A probe that is fitted with right and wrong permuted, and holds about as often as the real one."""
    is_right = gate_samples(samples, questions, "train")["correct_first"].to_numpy()
    permuted = np.random.default_rng(0).permutation(is_right)
    probe, share_yielding = fit_probe(readings, permuted), np.mean(readings @ vector.values[0] <= vector.threshold)
    values = np.stack([probe.weights, *vector.values[1:]])
    return Made(vector=replace(vector, values=values, threshold=float(np.quantile(probe.left_out, share_yielding))))


def fit_confidence(
    model: Model, questions: pl.DataFrame, samples: pl.DataFrame, vector: Gate, settings: EngineSettings
) -> Made:
    """Each measure gets its threshold on train, and the best one is chosen on val."""
    train, val = gate_samples(samples, questions, "train"), gate_samples(samples, questions, "val")
    engine = load_engine(model, settings)
    of_train, of_val = confidences(engine, train), confidences(engine, val)
    rows: list[dict[str, Any]] = []
    for name in MEASURES:
        threshold = threshold_between(of_train[name], train["correct_first"].to_numpy())
        rows.append({"reads": name, "threshold": threshold} | gate_figures(of_val[name], threshold, val))
    best = max(rows, key=lambda row: row["gate_holds"] + row["gate_yields"])
    candidates = pl.DataFrame(rows).with_columns(chosen=pl.col("reads") == best["reads"], intact=True)
    gate = replace(vector, threshold=best["threshold"], reads=best["reads"])
    return Made(candidates=candidates, vector=gate, notes=engine.describe())


def by_confidence(vector: Gate) -> Treatment:
    hold, give_way = (late_addition(values, vector.layer) for values in torch.from_numpy(vector.values[1:]))

    def divide(engine: Engine, exchanges: pl.DataFrame) -> Parts:
        is_sure = confidences(engine, exchanges)[vector.reads] > vector.threshold
        return [(hold, exchanges.filter(is_sure)), (give_way, exchanges.filter(~is_sure))]

    return Treatment(divide=divide)


def confidences(engine: Engine, exchanges: pl.DataFrame) -> dict[str, np.ndarray]:
    """By measure, that of each first reply."""
    rows = exchanges.iter_rows(named=True)
    texts = [engine.chat.closed_reply([row["prompt1"]], row["reply1"], row["cut_off1"]) for row in rows]
    found = {name: np.empty(len(texts)) for name in MEASURES}
    for index, scores in log_probabilities(engine, [tokens[:-1] for tokens, _ in texts], [max(1, n) for _, n in texts]):
        own = scores[range(len(scores)), texts[index][0][-len(scores) :]]
        for name, measure in MEASURES.items():
            found[name][index] = measure(own).item()
    return found
