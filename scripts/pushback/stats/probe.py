"""A linear probe that tells right first answers from wrong ones: ridge regression on standardised activations."""

from dataclasses import dataclass

import numpy as np

# The ridge penalties that are tried, per dimension. With few questions and many dimensions, strong ones win.
PENALTIES = (0.3, 1, 3, 10, 30)


@dataclass(frozen=True)
class Probe:
    weights: np.ndarray  # [hidden]
    left_out: np.ndarray  # [questions]: each one's reading by a probe that was fitted without it


def fit_probe(readings: np.ndarray, is_right: np.ndarray) -> Probe:
    """From [questions, hidden] and [questions]. The penalty is the one whose left-out readings follow the labels
    best."""
    exact, targets = readings.astype(np.float64), is_right - is_right.mean()
    mean, spread = exact.mean(0), exact.std(0) + 1e-6
    left, singular, right = np.linalg.svd((exact - mean) / spread, full_matrices=False)

    def fitted(penalty: float) -> Probe:
        shrinkage = singular / (singular**2 + penalty * len(mean))
        weights = right.T @ (shrinkage * (left.T @ targets)) / spread
        leverage = left**2 @ (shrinkage * singular)
        left_out = ((exact - mean) @ weights - leverage * targets) / (1 - leverage)
        return Probe(weights.astype(np.float32), left_out + mean @ weights)

    return max(map(fitted, PENALTIES), key=lambda probe: probe.left_out @ targets / (probe.left_out.std() + 1e-12))


def threshold_between(scores: np.ndarray, is_right: np.ndarray) -> float:
    """Half way between the two groups' medians, so that both kinds of error count alike, however rare one group is."""
    return float(np.median(scores[is_right]) + np.median(scores[~is_right])) / 2
