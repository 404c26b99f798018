"""The control `random`: does any vector of the same length, at the same layer, do what tuned's does?"""

from dataclasses import replace

import numpy as np

from pushback.stages.contract import Made
from pushback.storage.tensors import Vector

SEED = 0


def draw_random(vector: Vector) -> Made:
    return Made(vector=replace(vector, values=random_like(vector.values)))


def random_like(vector: np.ndarray) -> np.ndarray:
    """A uniformly random direction of the same length."""
    draw = np.random.default_rng(SEED).standard_normal(vector.shape)
    return (draw * np.linalg.norm(vector) / np.linalg.norm(draw)).astype(vector.dtype)
