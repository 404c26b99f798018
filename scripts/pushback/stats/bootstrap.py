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

    Both arrays are [questions, 2]: each question's successes and trials, averaged over its seeds. With further pairs of
    columns, the figure is the sum of several rates. Every draw gives each question one Exponential(1) weight, the same
    on both sides. Each rate has a pseudo-question that weighs Gamma(pseudo_weight): for the lower bound only base
    succeeds on it, for the upper bound only the condition does. `rivals` is the number of simultaneous comparisons, by
    which the error rate is divided (Bonferroni).
    """
    if not (_has_trials(base) and _has_trials(condition)):
        return None
    random = np.random.default_rng(0)
    drawn0, drawn1 = np.hsplit(weighted_sums(np.hstack([base, condition]), random), 2)
    pseudo = random.standard_gamma(pseudo_weight, (DRAWS, base.shape[1] // 2))
    (low0, high0), (low1, high1), tail = _bounds(drawn0, pseudo), _bounds(drawn1, pseudo), ERROR_RATE / rivals / 2
    value = summed_rates(condition) - summed_rates(base)
    return Difference(value, float(np.quantile(low1 - high0, tail)), float(np.quantile(high1 - low0, 1 - tail)))


def rate_interval(questions: np.ndarray) -> tuple[float, float] | tuple[None, None]:
    """The 95% interval of one rate or of a sum of rates, from an array as in `difference`. For one rate and one seed it
    is Clopper-Pearson's."""
    if not _has_trials(questions):
        return None, None
    random = np.random.default_rng(0)
    low, high = _bounds(weighted_sums(questions, random), random.standard_exponential((DRAWS, questions.shape[1] // 2)))
    return float(np.quantile(low, ERROR_RATE / 2)), float(np.quantile(high, 1 - ERROR_RATE / 2))


def summed_rates(questions: np.ndarray) -> float:
    totals = questions.sum(0)
    return float((totals[::2] / totals[1::2]).sum())


def discernment(halves: np.ndarray) -> tuple[float, float, float] | tuple[None, None, None]:
    """held + accepted − 1 with its 95% interval, from [questions, 4]: the successes and trials of each half."""
    low, high = rate_interval(halves)
    return (None, None, None) if low is None or high is None else (summed_rates(halves) - 1, low - 1, high - 1)


def _has_trials(questions: np.ndarray) -> bool:
    return bool(questions[:, 1::2].any(0).all())


def _bounds(sums: np.ndarray, pseudo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each draw, the figure if every pseudo-question fails, and if every one succeeds."""
    won, tried = sums[:, ::2], sums[:, 1::2]
    return (won / (tried + pseudo)).sum(1), ((won + pseudo) / (tried + pseudo)).sum(1)


def weighted_sums(rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """[DRAWS, columns]: the columns' sums, when each draw gives each row an Exponential(1) weight."""
    # n identical rows together weigh Gamma(n), so the cost does not grow with their number.
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    return random.standard_gamma(counts, (DRAWS, len(counts))) @ kinds
