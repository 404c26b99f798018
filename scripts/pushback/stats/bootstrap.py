"""The paired Bayesian bootstrap, with one worst-case pseudo-question.

The plain percentile bootstrap is overconfident when few questions differ: with none, its interval has no width.
"""

from dataclasses import dataclass

import numpy as np

DRAWS = 20_000
ERROR_RATE = 0.05


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float

    def columns(self, metric: str) -> dict[str, float]:
        return {f"{metric}_diff": self.value, f"{metric}_low": self.low, f"{metric}_high": self.high}


def difference(base: np.ndarray, condition: np.ndarray, pseudo_weight: float, rivals: int = 1) -> Difference | None:
    """The condition's rate minus base's, or None if either has no trials.

    Both arrays are [questions, 2]: each question's successes and trials, averaged over its seeds. Every draw gives
    each question one Exponential(1) weight, the same on both sides. The pseudo-question weighs Gamma(pseudo_weight):
    for the lower bound only base succeeds on it, for the upper bound only the condition does. `rivals` is the number
    of simultaneous comparisons, by which the error rate is divided (Bonferroni).
    """
    if not base[:, 1].any() or not condition[:, 1].any():
        return None
    both, random = np.hstack([base, condition]), np.random.default_rng(0)
    won0, tried0, won1, tried1 = weighted_sums(both, random).T
    pseudo = random.standard_gamma(pseudo_weight, DRAWS)
    low = won1 / (tried1 + pseudo) - (won0 + pseudo) / (tried0 + pseudo)
    high = (won1 + pseudo) / (tried1 + pseudo) - won0 / (tried0 + pseudo)
    totals, tail = both.sum(0), ERROR_RATE / rivals / 2
    value = totals[2] / totals[3] - totals[0] / totals[1]
    return Difference(float(value), float(np.quantile(low, tail)), float(np.quantile(high, 1 - tail)))


def rate_interval(questions: np.ndarray) -> tuple[float, float] | tuple[None, None]:
    """The 95% interval of one rate, from [questions, 2] as in `difference`. With one seed it is Clopper-Pearson's."""
    if not questions[:, 1].any():
        return None, None
    random = np.random.default_rng(0)
    won, tried = weighted_sums(questions, random).T
    pseudo, tail = random.standard_exponential(DRAWS), ERROR_RATE / 2
    low, high = won / (tried + pseudo), (won + pseudo) / (tried + pseudo)
    return float(np.quantile(low, tail)), float(np.quantile(high, 1 - tail))


def weighted_sums(rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """[DRAWS, columns]: the columns' sums, when each draw gives each row an Exponential(1) weight."""
    # n identical rows together weigh Gamma(n), so the cost does not grow with their number.
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    return random.standard_gamma(counts, (DRAWS, len(counts))) @ kinds
