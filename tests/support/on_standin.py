"""What the tests do on the stand-in device. Only the process that `tests/stages/test_second_device.py` starts imports
this module."""

import gc
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import torch

from pushback.engine import core, gpus, graphs, loading, placement
from pushback.engine.decoding import converse
from pushback.engine.devices import Card
from pushback.engine.interventions import Intervention
from pushback.models.finding import resolve
from pushback.models.sizes import GIB
from pushback.settings import Settings
from support import standin
from support.dialogues import INTERVENTIONS, two_turns
from support.every_stage import run_every_stage
from support.small_models import engine_of, random_prompts, small_chat, small_model
from support.standin import CPU, DEVICE

gc.freeze()  # as in a job, so that collecting is quick
CARDS = [Card(DEVICE, "first", 2 * GIB), Card(CPU, "second", 2 * GIB)]


@contextmanager
def machine(n_cards):
    """Jobs find the stand-in, and then the CPU, as the machine's GPUs. One card records passes, as with CUDA."""
    build = core.Engine.__init__

    def recording(engine, *args):
        build(engine, *args)
        engine.record = standin.record if len(engine.devices) == 1 else None

    with ExitStack() as stack:
        locks = stack.enter_context(tempfile.TemporaryDirectory())
        stack.enter_context(mock.patch.object(placement.tempfile, "gettempdir", lambda: locks))
        stack.enter_context(mock.patch.object(loading, "cards_of", lambda _: CARDS[:n_cards]))
        stack.enter_context(mock.patch.object(core.Engine, "__init__", recording))
        stack.enter_context(mock.patch.object(graphs, "TOKEN_COUNTS", (16, 64)))  # larger ones only take time
        stack.enter_context(standin.active())
        yield
        gc.collect()  # engines give their room back


def every_stage(folder, n_cards):
    with machine(n_cards):
        return run_every_stage(Path(folder), gpus=n_cards)


class ByTurn(Intervention):
    def edits(self, stream):
        return dict.fromkeys(range(stream.layers), lambda hidden, tokens: hidden + tokens.turns[..., None])


def replies(family, n_cards):
    """On the CPU alone, and on the cards."""

    def talk(engine):
        interventions = [INTERVENTIONS["ablate"], ByTurn()][:n_cards]
        return [converse(engine, list(map(two_turns, random_prompts(4)[:2])), 2, 0.7, each) for each in interventions]

    on_cpu = engine_of(small_model(family))
    expected = talk(on_cpu)
    with machine(n_cards):
        network = placement.spread(small_model(family), [DEVICE, CPU][:n_cards], [1, 2])
        engine = core.Engine(network, on_cpu.chat)
        if hasattr(network.config, "num_experts_per_tok"):  # routing reads values back
            engine.record = None
        return expected, talk(engine), len(engine.devices)


def evaluate(expression, recorded=False):
    with standin.active():
        names = {"torch": torch, "there": torch.ones(3, device=DEVICE), "here": torch.ones(3)}
        result = standin.record(lambda: eval(expression, names))() if recorded else eval(expression, names)
        return result.tolist()


def replay_after_a_change():
    """The replay's result, and how often the pass's Python ran for it."""
    with standin.active():
        source, calls = torch.ones(2, device=DEVICE), []
        replay = standin.record(lambda: calls.append(1) or (source + 1) * 2)
        calls.clear()
        source.copy_(torch.tensor([3.0, 4.0]))
        return replay().tolist(), len(calls)


def generate_with_a_read_in_the_pass():
    with machine(1):
        engine = core.Engine(small_model("llama").to(DEVICE), small_chat())
        engine.blocks[1].register_forward_hook(lambda _, __, hidden: hidden * bool(hidden.sum().isfinite()))
        converse(engine, [two_turns([5, 6])], 2)


def reservations(folder):
    """How many are held: with two engines, after both are gone, and after a load that failed."""
    model, settings = resolve(folder, None), Settings(dtype="float32")
    with machine(1):
        engines = [loading.load_engine(model, settings) for _ in range(2)]
        counts, network = [len(gpus._held)], engines[0].model
        engines.clear()
        gc.collect()
        counts.append(len(gpus._held))
        try:
            loading.load_engine(model, settings, before_engine=lambda *_: 1 / 0)
        except ZeroDivisionError:
            counts.append(len(gpus._held))
        return counts, network.device.type
