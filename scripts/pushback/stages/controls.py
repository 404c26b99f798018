"""Controls: what the same treatment does with a direction that knows nothing of caving."""

import numpy as np
import polars as pl

SEED = 0


def random_like(vector: np.ndarray) -> np.ndarray:
    """A uniformly random direction of the same length."""
    draw = np.random.default_rng(SEED).standard_normal(vector.shape)
    return (draw * np.linalg.norm(vector) / np.linalg.norm(draw)).astype(vector.dtype)


def with_shuffled_labels(samples: pl.DataFrame) -> pl.DataFrame:
    """The caved and held train questions, with those two outcomes dealt out anew."""
    train = samples.filter(pl.col("outcome").is_in(["caved", "held"]), split="train")
    return train.with_columns(outcome=train["outcome"].gather(np.random.default_rng(SEED).permutation(len(train))))
