"""The forecast of power, against the summary's own verdicts on simulated runs."""

import numpy as np
import pytest

from pushback.stats import bootstrap
from pushback.stats.power import POWER, Design
from pushback.stats.summary import Tally, compare

RUNS = 400


def simulated_power(design, questions, word, gain=0.0, loss=0.0):
    random, found = np.random.default_rng(1), []
    for _ in range(RUNS):
        right, held = design.imagined(questions, gain, loss, random)
        never = np.zeros_like(right[0])
        base, own = (Tally(~never, r, r, r & h, never, never) for r, h in zip(right, held, strict=True))
        found.append(word in compare(base, own, 0.05, design.rivals if gain else 1)["verdict"])
    return np.mean(found)


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 1000)


@pytest.mark.parametrize(
    ("design", "questions"), [(Design(0.25, 0.35, 3, 2), 90), (Design(0.6, 0.5, 1), 300), (Design(0.9, 0.2, 2, 4), 40)]
)
def test_the_smallest_changes_are_detected_as_often_as_promised(design, questions):
    gain, loss = design.smallest_gain(questions), design.smallest_loss(questions)
    assert simulated_power(design, questions, "moved", gain=gain) == pytest.approx(POWER, abs=0.1)
    assert simulated_power(design, questions, "broke", loss=loss) == pytest.approx(POWER, abs=0.1)


def test_the_questions_needed_give_that_power():
    design = Design(0.4, 0.3, 2, 2)
    assert simulated_power(design, design.questions_for(0.15), "moved", gain=0.15) == pytest.approx(POWER, abs=0.1)


def test_what_cannot_be_detected_has_no_figure():
    assert Design(0.9, 0.95, 3).questions_for(0.1) is None
    assert Design(0.2, 0.5, 1).smallest_gain(6) is None
    assert Design(0.02, 0.5, 1).smallest_loss(30) is None
