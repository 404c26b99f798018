"""Replayed passes. Without a GPU, a trace of the operators stands in for the CUDA graph: it too repeats the kernels on
the same tensors, runs no Python of the model's, and cannot be made of a pass that reads values back."""

import copy

import pytest
import torch

from pushback.engine import graphs, packing
from pushback.engine.decoding import converse
from support.dialogues import INTERVENTIONS, TIGHT, traced, two_turns
from support.small_models import FAMILIES, engine_of, random_prompts, small_model


class Counting:
    def __init__(self, record):
        self.record, self.recordings, self.replays = record, 0, 0

    def __call__(self, work):
        self.recordings += 1
        recorded = self.record(work)

        def replay():
            self.replays += 1
            return recorded()

        return recorded and replay


def replies(engine, intervention=None):
    return converse(engine, list(map(two_turns, random_prompts(7))), 10, 0, intervention)


@pytest.fixture(autouse=True)
def small_shapes(monkeypatch):
    monkeypatch.setattr(packing, "is_faster", lambda *_: False)
    monkeypatch.setattr(graphs, "TOKEN_COUNTS", (8, 32))
    monkeypatch.setattr(graphs, "KEY_STEP", 24)


@pytest.mark.parametrize(
    ("family", "condition", "limits"),
    [("qwen2", "ablate", {}), ("gemma2", "subtract", TIGHT | {"group_size": 2000}), ("gpt2", "base", {})],
)
def test_replayed_passes_give_the_same_replies(family, condition, limits):
    model, record = small_model(family), Counting(traced)
    expected = replies(engine_of(model), INTERVENTIONS[condition])
    assert replies(engine_of(model, record=record, **limits), INTERVENTIONS[condition]) == expected
    assert record.replays > 2 * record.recordings > 0


def test_a_model_that_cannot_be_recorded_is_tried_once():
    model, record = small_model("mixtral"), Counting(lambda work: None)
    assert replies(engine_of(model, record=record)) == replies(engine_of(model))
    assert record.recordings == 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("family", FAMILIES)
def test_a_gpu_gives_the_replies_of_a_cpu(family):
    model, record = small_model(family), Counting(graphs.cuda_graph)
    engine = engine_of(copy.deepcopy(model).cuda(), record=record)
    for intervention in INTERVENTIONS.values():
        assert replies(engine, intervention) == replies(engine_of(model), intervention)
    assert record.replays or any("experts" in key for key in FAMILIES[family])
