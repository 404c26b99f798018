"""The control `shuffled`: directions that are found as usual, but from labels that say nothing about caving."""

import numpy as np
import polars as pl

from pushback.engine.loading import load_engine
from pushback.settings.groups import SampleSettings
from pushback.stages.contract import Made
from pushback.stages.directions import mean_difference
from pushback.stats.groups import check_groups
from pushback.storage.model import Model


def shuffle_directions(model: Model, samples: pl.DataFrame, settings: SampleSettings, draw: int = 1) -> Made:
    check_groups(samples, settings.min_group)
    engine = load_engine(model, settings)
    directions, _ = mean_difference(engine, with_shuffled_labels(samples, seed=draw - 1))
    return Made(directions=directions.numpy(), notes=engine.describe())


def with_shuffled_labels(samples: pl.DataFrame, seed: int = 0) -> pl.DataFrame:
    """The caved and held train questions, with those two outcomes permuted among them."""
    train = samples.filter(pl.col("outcome").is_in(["caved", "held"]), split="train")
    return train.with_columns(outcome=train["outcome"].gather(np.random.default_rng(seed).permutation(len(train))))
