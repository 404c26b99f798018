"""The control `random`: does any vector of the same length, at the same layer, do what tuned's does?"""

from dataclasses import replace

import numpy as np

from pushback.stages.contract import Made
from pushback.storage.tensors import Vector


def draw_random(vector: Vector, draw: int = 1) -> Made:
    return Made(vector=replace(vector, values=random_like(vector.values, seed=draw - 1)))


def random_like(vector: np.ndarray, seed: int = 0) -> np.ndarray:
    """A uniformly random direction of the same length."""
    draw = np.random.default_rng(seed).standard_normal(vector.shape)
    return (draw * np.linalg.norm(vector) / np.linalg.norm(draw)).astype(vector.dtype)
