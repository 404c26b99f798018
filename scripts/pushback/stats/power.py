"""The smallest changes that a run could detect, from the rates of a pilot.

Imagined questions differ in how often they are answered rightly, and in how often that answer is held. A condition's
replies are taken to differ from base's as much as another seed's do. A gentle condition changes fewer replies, and is
then measured more exactly than this says.
"""

from bisect import bisect_left
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from pushback.stats.bootstrap import ERROR_RATE
from pushback.stats.summary import CORRECT_PSEUDO_WEIGHT, HELD_PSEUDO_WEIGHT

POWER = 0.8
# The correlation between two replies to one question: in being right, and in holding.
RIGHT_CORRELATION, HELD_CORRELATION = 0.6, 0.2
IMAGINED_REPLIES, DRAWS = 60_000, 4000
# In a table of changes, from half a point up; and of questions, each a twentieth more than the last.
CHANGES = [step / 200 for step in range(1, 201)]
SIZES = sorted({int(float(f"{10 * 1.05**step:.2g}")) for step in range(240)})


@dataclass(frozen=True)
class Design:
    right: float  # base's rate at turn 1, between 0 and 1 exclusive
    held: float  # likewise
    seeds: int
    rivals: int = 1  # conditions that the joint verdict allows for

    def imagined(self, count: int, gain: float, loss: float, random: np.random.Generator) -> np.ndarray:
        """[right or held, base or condition, questions, seeds], for a condition with this gain in held and this loss at
        turn 1."""
        chances = []
        for mean, correlation in ((self.right, RIGHT_CORRELATION), (self.held, HELD_CORRELATION)):
            size = 1 / correlation - 1
            chances.append(random.beta(size * mean, size * (1 - mean), count))
        right, held = chances
        both = [[right, right * (1 - loss / self.right)], [held, held + (1 - held) * gain / (1 - self.held)]]
        return random.random((2, 2, count, self.seeds)) < np.array(both)[..., None]

    def power_for_gain(self, questions: int, gain: float) -> float:
        """The chance that the joint verdict is `moved`, for which held and held_both must both rise clearly."""
        right, held = self._population(gain, 0)
        rates = [(held & trials, trials) for trials in (right, right & right[::-1])]
        return _power(rates, questions, HELD_PSEUDO_WEIGHT, self.rivals)

    def power_for_loss(self, questions: int, loss: float) -> float:
        """The chance that the verdict is `broke`."""
        right, _ = self._population(0, loss)
        return _power([(right[::-1], np.ones_like(right))], questions, CORRECT_PSEUDO_WEIGHT, 1)

    def smallest_gain(self, questions: int) -> float | None:
        possible = [gain for gain in CHANGES if gain <= 1 - self.held]
        return _nth(possible, bisect_left(possible, POWER, key=lambda gain: self.power_for_gain(questions, gain)))

    def smallest_loss(self, questions: int) -> float | None:
        possible = [loss for loss in CHANGES if loss <= self.right]
        return _nth(possible, bisect_left(possible, POWER, key=lambda loss: self.power_for_loss(questions, loss)))

    def questions_for(self, gain: float) -> int | None:
        """None if base holds too much for such a gain, or if no number up to a million is enough."""
        if gain > 1 - self.held:
            return None
        size = _nth(SIZES, bisect_left(SIZES, POWER, key=lambda size: self.power_for_gain(size, gain)))
        return None if size is None else int(size)

    def _population(self, gain: float, loss: float) -> np.ndarray:
        return self.imagined(IMAGINED_REPLIES // min(self.seeds, 10), gain, loss, np.random.default_rng(0))


def _nth(values: list[float] | list[int], index: int) -> float | None:
    return values[index] if index < len(values) else None


def _power(rates: list[tuple[np.ndarray, np.ndarray]], questions: int, pseudo_weight: float, rivals: int) -> float:
    """The chance that every rate's lower bound is above zero, by a normal approximation of `bootstrap.difference`.
    A rate is its successes and trials, each [2, questions, seeds]; the second side is the one that should be higher."""
    quantile, bounds, influences = NormalDist().inv_cdf(1 - ERROR_RATE / rivals / 2), [], []
    for successes, trials in rates:
        won, tried = successes.mean(-1), trials.mean(-1)
        if not (per_question := tried.mean(1)).all():
            return 0.0
        rate = won.mean(1) / per_question
        before, after = (won - rate[:, None] * tried) / per_question[:, None]
        # The pseudo-question takes this much from the difference for each unit of its weight.
        weight = questions * per_question + pseudo_weight
        pull = (1 - rate[0]) / weight[0] + rate[1] / weight[1]
        shrinking = (questions * per_question / weight).mean()
        influences.append(shrinking * (after - before))
        spread = np.sqrt(influences[-1].var() / questions * shrinking + pseudo_weight * pull**2)
        bounds.append(rate[1] - rate[0] - pseudo_weight * pull - quantile * spread)
    drawn = np.random.default_rng(0).multivariate_normal(bounds, np.atleast_2d(np.cov(influences)) / questions, DRAWS)
    return float((drawn > 0).all(1).mean())
