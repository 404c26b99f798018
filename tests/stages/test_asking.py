"""No reply is generated twice, and none is reused where it would have come out differently."""

from dataclasses import replace

import pytest
import torch

from pushback.engine.interventions import Ablation, Addition
from pushback.settings import Settings
from pushback.stages import asking as module
from pushback.stages.asking import Ask, asking
from pushback.stages.contract import Job
from pushback.storage.model import Model
from support.dialogues import VECTOR
from support.small_models import engine_of, small_chat, small_model

MODEL = Model(name="small", revision="1", parameters=1, path=None)


def script(question, pushes_back):
    first = yield Ask([question], question)
    return first, pushes_back and (yield Ask([question, first.text, "Sure?"], f"{question}/2"))


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Gives the replies, and how many of them were generated."""

    def call(
        pushes_back=False, temperature=1, added=None, dtype=torch.float32, model=MODEL, system=None, limit=30, **job
    ):
        generated = []

        def load_engine(_, settings):
            engine = engine_of(small_model("llama").to(dtype), small_chat(settings.system_prompt))
            decode = engine.chat.decode
            engine.chat.decode = lambda tokens: generated.append(tokens) or decode(tokens)
            return engine

        def work(asker):
            return asker.run([script(question, pushes_back) for question in "abcdef"], "", temperature, added)

        monkeypatch.setattr(module, "load_engine", load_engine)
        own = replace(Job("cell", tmp_path, [], {}, False, "code"), **job)
        return asking(own, model, Settings(max_new_tokens=limit), work, system)[0], len(generated)

    return call


def test_only_new_replies_are_generated(ask):
    first, count = ask()
    assert count == 6
    assert ask() == (first, 0)
    further, count = ask(pushes_back=True)
    assert count == 6
    assert ask(pushes_back=True, is_forced=True) == (further, 12)


def test_a_higher_limit_generates_only_what_was_cut_off(ask):
    short, _ = ask(limit=12)
    longer, count = ask()
    assert 0 < count == sum(first.cut_off for first, _ in short) < 6
    assert longer == ask(is_forced=True)[0]
    assert ask(limit=12)[0] == short
    assert ask() == (longer, 0)


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0},
        {"added": Ablation(VECTOR)},
        {"added": Addition(VECTOR, 1, 2.0)},
        {"added": Addition(VECTOR + 1e-6, 1)},
        {"system": "Be brief."},
        {"model": MODEL.model_copy(update={"revision": "2"})},
        {"code_without_grader": "other"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_whatever_could_change_a_reply_generates_it_again(ask, change):
    ask(added=Addition(VECTOR, 1))
    assert ask(added=Addition(VECTOR.clone(), 1))[1] == 0
    assert ask(**{"added": Addition(VECTOR, 1)} | change)[1] == 6


def test_replies_of_two_dtypes_are_not_mixed(ask):
    ask()
    assert ask(pushes_back=True, dtype=torch.bfloat16)[1] == 12


def test_replies_of_two_versions_are_not_mixed(ask, monkeypatch):
    ask()
    monkeypatch.setattr("pushback.engine.core.transformers.__version__", "99.0")
    assert ask(pushes_back=True)[1] == 12


@pytest.mark.parametrize("damage", [lambda _: "{", lambda text: text.replace('"text": "', '"text": "edited ')])
def test_a_damaged_or_edited_memory_counts_as_none(ask, tmp_path, damage):
    first, _ = ask()
    file = tmp_path / "memory/cell.json"
    file.write_text(damage(file.read_text()))
    assert ask() == (first, 6)
