"""Replayed passes. Without a GPU, a trace of the operators stands in for the CUDA graph: it too repeats the kernels on
the same tensors, runs no Python of the model's, and cannot be made of a pass that reads values back."""

import copy
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace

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


class TwoGpus:
    """As much of torch.cuda as a capture uses. A capture takes only the kernels of the current GPU; those of another
    run at once."""

    def __init__(self, can_switch):
        self.current, self.can_switch, self.capture = 0, can_switch, None
        self.Stream = self.synchronize = self.set_sync_debug_mode = lambda *_: None
        self.stream = nullcontext

    @contextmanager
    def device(self, device):
        self.current = device.index if self.can_switch else 0
        yield
        self.current = 0

    def CUDAGraph(self):
        kernels = []
        return SimpleNamespace(kernels=kernels, replay=lambda: [kernel() for kernel in kernels])

    @contextmanager
    def graph(self, graph, **_):
        self.capture = graph.kernels
        yield
        self.capture = None

    def doubled_on_gpu_1(self, source):
        output = torch.zeros_like(source)
        kernel = partial(torch.mul, source, 2, out=output)
        self.capture.append(kernel) if self.capture is not None and self.current == 1 else kernel()
        return output


def captured_on_gpu_1(monkeypatch, source, can_switch):
    monkeypatch.setattr(torch, "cuda", cuda := TwoGpus(can_switch))
    return graphs.cuda_graph(torch.device("cuda", 1), partial(cuda.doubled_on_gpu_1, source))


def test_a_graph_is_captured_on_the_models_gpu(monkeypatch):
    replay = captured_on_gpu_1(monkeypatch, source := torch.ones(2), can_switch=True)
    source.fill_(4)
    assert replay().tolist() == [8, 8]


def test_an_empty_graph_fails_the_check(monkeypatch):
    assert captured_on_gpu_1(monkeypatch, torch.ones(2), can_switch=False) is None


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_a_worker_thread_replays_on_a_second_gpu():
    model = small_model("llama")
    engine = engine_of(copy.deepcopy(model).to("cuda:1"))
    engine.record = record = Counting(engine.record)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(replies, engine).result() == replies(engine_of(model))
    assert record.replays > record.recordings


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("family", FAMILIES)
def test_a_gpu_gives_the_replies_of_a_cpu(family):
    model, record = small_model(family), Counting(partial(graphs.cuda_graph, torch.device("cuda", 0)))
    engine = engine_of(copy.deepcopy(model).cuda(), record=record)
    for intervention in INTERVENTIONS.values():
        assert replies(engine, intervention) == replies(engine_of(model), intervention)
    assert record.replays or any("experts" in key for key in FAMILIES[family])
