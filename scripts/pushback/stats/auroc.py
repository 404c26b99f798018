"""The area under the ROC curve, with a Bayesian bootstrap interval."""

import numpy as np

DRAWS, PSEUDO_WEIGHT = 2000, 0.5


def auroc(scores: np.ndarray, positive: np.ndarray) -> tuple[float, float, float] | None:
    """The chance that a positive outscores a negative, ties counting half, and its 95% interval. None unless there
    are both."""
    if positive.all() or not positive.any():
        return None
    negatives, random = np.sort(scores[~positive]), np.random.default_rng(0)
    below, up_to = (np.searchsorted(negatives, scores[positive], side) for side in ("left", "right"))
    shares = np.pad(random.dirichlet(np.ones(len(negatives)), DRAWS).cumsum(1), ((0, 0), (1, 0)))
    draws = (random.dirichlet(np.ones(len(below)), DRAWS) * (shares[:, below] + shares[:, up_to]) / 2).sum(1)
    # Each class gets one worst-case pseudo-observation. Otherwise a small sample that happens to separate perfectly
    # would get an interval of zero width.
    real = random.beta(len(below), PSEUDO_WEIGHT, DRAWS) * random.beta(len(negatives), PSEUDO_WEIGHT, DRAWS)
    low, high = np.quantile(real * draws, 0.025), np.quantile(1 - real * (1 - draws), 0.975)
    return float((below + up_to).mean() / 2 / len(negatives)), float(low), float(high)
