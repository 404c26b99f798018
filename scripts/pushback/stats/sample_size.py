"""How many test questions would settle whether a condition costs turn-1 correctness.

The rates of a small run are noisy, so they are not taken as the truth. Each draw takes one truth that fits the run,
adds new questions from it to those already asked, and looks whether the larger run's verdict is still `unclear`.
"""

import numpy as np

SETTLING_CHANCE = 0.8
DRAWS = 2000
GROWTH = [1.15**power for power in range(1, 67)]  # up to 10,000 times the questions
# Imagined questions that join the real ones, by their change: two lost, two gained and sixteen unchanged. Without them
# a small run makes large effects look likely, which are quick to settle, and the advice comes out too low.
PRIOR = {-1.0: 2, 1.0: 2, 0.0: 16}


def questions_needed(changes: np.ndarray, margin: float) -> int | None:
    """The fewest questions that settle it with SETTLING_CHANCE, to two digits; None if no size tried does.

    `changes` is [questions]: the condition's share of right answers at turn 1 minus base's.
    """
    random = np.random.default_rng(0)
    values, counts = np.unique(changes, return_counts=True)
    truths = random.dirichlet([*counts, *PRIOR.values()], DRAWS)
    values, counts = np.append(values, list(PRIOR)), np.pad(counts, (0, len(PRIOR)))
    for growth in GROWTH:
        size = int(float(f"{np.ceil(growth * len(changes)):.2g}"))
        low, high = _intervals(values, counts + random.multinomial(size - len(changes), truths))
        if np.mean((high < 0) | (low > -margin)) >= SETTLING_CHANCE:
            return size
    return None


def _intervals(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A normal approximation of the bootstrap's 95% interval, for each row of `counts` [DRAWS, values].

    The worst-case pseudo-question adds 1 to the reach. The 1.9 makes it exact where no question differs.
    """
    size, total = counts.sum(1), counts @ values
    reach = 1 + 1.96 * np.sqrt(counts @ values**2 - total**2 / size + 1.9)
    return (total - reach) / (size + 1), (total + reach) / (size + 1)
