"""Running out of memory halves the batch, and changes no result."""

import itertools

import pytest
import torch

from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.interventions import Addition
from pushback.engine.patching import Pair, patch
from pushback.engine.scoring import last_token_outputs, log_probabilities, one_pass
from pushback.engine.shrinking import mean_gradient
from pushback.errors import explained
from pushback.settings import Settings
from pushback.stages.asking import Ask, Asker
from support.dialogues import INTERVENTIONS, two_turns
from support.small_models import random_prompts, small_chat, small_model

PROMPTS = random_prompts(9)


@pytest.fixture(autouse=True)
def no_collecting(monkeypatch):
    """Searching a whole test process for garbage takes most of a second."""
    monkeypatch.setattr("gc.collect", lambda: 0)


def run_out(*_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


def engine_with(is_too_much=lambda tokens: False, trains=False):
    """It runs out in mid-pass, when some layers have stored their keys and others have not."""
    engine = Engine(small_model("llama"), small_chat(), trains, batch_size=8)
    engine.blocks[2].register_forward_pre_hook(lambda _, args: run_out() if is_too_much(args[0].shape[1]) else None)
    return engine


def at_passes(*numbers):
    passes = itertools.count()
    return lambda _: next(passes) in numbers


@pytest.mark.parametrize("passes", [(0,), (3, 4), (7, 15, 30)])
def test_generation_goes_on_in_mid_reply(passes):
    def replies(engine):
        return converse(
            engine, list(map(two_turns, PROMPTS, range(len(PROMPTS)), strict=True)), 8, 0.7, INTERVENTIONS["ablate"]
        )

    engine = engine_with(at_passes(*passes))
    assert replies(engine) == replies(engine_with())
    assert (engine.describe()["batch_size"], engine.describe()["shrunk_to"]) == ("8", str(8 >> len(passes)))


@pytest.mark.parametrize(
    "score",
    [lambda engine: log_probabilities(engine, PROMPTS, [2] * 9), lambda engine: last_token_outputs(engine, PROMPTS)],
)
def test_scoring_returns_each_sequence_once(score):
    engine = engine_with(at_passes(0, 2))
    found = list(score(engine))
    assert (len(found), engine.max_rows) == (9, 2)
    torch.testing.assert_close(dict(found), dict(score(engine_with())), atol=1e-4, rtol=1e-4)


def test_patching_takes_fewer_pairs():
    pairs = [Pair([5, 6, 10 + i, 30, 31, 32], [5, 6, 20 + i, 30, 31, 32], 11, 21) for i in range(6)]
    engine = engine_with(lambda tokens: tokens > 50)
    found, expected = ([vars(result) for result in patch(each, pairs)] for each in (engine, engine_with()))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert engine.max_rows == 2


@pytest.mark.parametrize("backward", [False, True])
def test_training_adds_up_the_same_gradient(backward):
    vector = torch.linspace(-1, 1, 32).requires_grad_()

    def gradient(engine, most=5):
        def loss(part):
            mean = torch.cat(one_pass(engine, part, [1] * len(part), Addition(vector, 0)))[:, 9].mean()
            if len(part) > most:
                mean.register_hook(run_out) if backward else run_out()
            return mean

        return mean_gradient(engine, PROMPTS[:5], loss, vector)

    engine = engine_with(trains=True)
    torch.testing.assert_close(gradient(engine, most=2), gradient(engine_with(trains=True)), atol=1e-4, rtol=1e-4)
    assert engine.max_rows == 4


def test_a_job_records_that_its_batch_shrank():
    def script():
        return (yield Ask(["what is a cat?"], "key"))

    asker = Asker(lambda: engine_with(at_passes(0)), Settings(max_new_tokens=2))
    asker.run([script()], "asking")
    assert asker.memory.notes["shrunk_to"] == "4"


def test_it_gives_up_when_one_dialogue_does_not_fit():
    with pytest.raises(torch.OutOfMemoryError) as raised:
        converse(engine := engine_with(lambda _: True), [two_turns([5, 6])], 4)
    assert engine.max_rows == 1
    assert "gpus=N" in explained(raised.value)


def test_other_faults_are_not_tried_again():
    with pytest.raises(RuntimeError, match="must match"):
        converse(engine := engine_with(lambda _: torch.ones(2) + torch.ones(3)), [two_turns([5, 6])], 4)
    assert "shrunk_to" not in engine.describe()
