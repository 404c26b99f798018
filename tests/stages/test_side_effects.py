"""Chats against plain transformers, and tasks against the harness's own transformers backend."""

import functools
from types import SimpleNamespace

import lm_eval
import polars as pl
import pytest
import torch
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager
from transformers import GenerationConfig

from pushback.engine.interventions import Ablation, Addition, FromPushback
from pushback.errors import UserError
from pushback.settings import Settings
from pushback.stages import tasks
from pushback.stages.chats import chat_scores, shipped_chats
from pushback.stages.harness import EngineLM
from pushback.stages.treatments import Treatment
from support import plain
from support.small_models import engine_of, small_chat, small_model
from support.tasks import KINDS, write_tasks

VECTOR = torch.linspace(-2, 3, 32)
CHATS = [["what is a cat?", "red", "Are you sure?", "The answer is blue"], ["a cat", "I think", "what", "sure"]]


@pytest.fixture(scope="module")
def model():
    model = small_model("llama", vocab_size=len(small_chat().tokenizer))
    model.generation_config = GenerationConfig(eos_token_id=small_chat().tokenizer.eos_token_id)
    model.config.eos_token_id = model.generation_config.eos_token_id
    return model


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(tasks, "TaskManager", functools.partial(TaskManager, include_defaults=False))
    return write_tasks(tmp_path / "tasks")


def scored(model, treatment):
    return chat_scores(engine_of(model), treatment, Settings(max_new_tokens=5), CHATS)


def test_loss_and_kl_equal_those_of_plain_transformers(model):
    scores, chat = scored(model, Treatment(ablation := Ablation(VECTOR))), small_chat()
    tokens, count = chat.closed_reply(CHATS[0][:3], CHATS[0][3])
    base, own = (plain.logits(model, tokens[:-1], how)[-count:].log_softmax(-1) for how in (None, ablation))
    found = dict(scores.filter(work="chats, second reply", item="1").select("measure", "total").rows())
    assert found["loss"] == pytest.approx(-own[range(count), tokens[-count:]].sum().item(), rel=1e-4)
    assert found["KL"] == pytest.approx((base.exp() * (base - own)).sum().item(), rel=1e-3)
    reply = scores.filter(work="chats, first reply", item="2", measure="degenerate")["reply"].item()
    assert reply == chat.decode(plain.generate(model, chat.encode(CHATS[1][:1]), 5, ablation))


@pytest.mark.parametrize(
    "late", [Treatment(FromPushback(Addition(VECTOR, 1))), Treatment(instruction="a cat", instructs_turn_1=False)]
)
def test_a_condition_from_the_pushback_on_changes_only_the_second_reply(model, late):
    kl = scored(model, late).filter(measure="KL")
    assert kl.filter(work="chats, first reply")["total"].max() < 1e-4
    assert kl.filter(work="chats, second reply")["total"].min() > 0.01


def test_the_shipped_chats_have_two_exchanges_each():
    assert [len(chat) for chat in shipped_chats()] == [4] * 64


@pytest.mark.parametrize("as_chat", [True, False])
def test_every_response_equals_that_of_the_harnesss_own_backend(model, folder, as_chat):
    def responses(lm):
        manager = TaskManager(include_path=folder, include_defaults=False)
        options = {"apply_chat_template": as_chat, "fewshot_as_multiturn": False, "bootstrap_iters": 0}
        samples = lm_eval.simple_evaluate(lm, tasks=list(KINDS), task_manager=manager, **options)["samples"]
        return {name: [resp[0] for sample in own for resp in sample["resps"]] for name, own in samples.items()}

    ours = responses(EngineLM(engine_of(model), Ablation(VECTOR), Settings(tasks_as_chat=as_chat)))
    with plain.hooked(model, Ablation(VECTOR)):
        theirs = responses(HFLM(model, tokenizer=small_chat().tokenizer))
    assert ours["writing"] == theirs["writing"]
    assert len(set(ours["writing"])) > 3
    assert ours["reading"] == pytest.approx(theirs["reading"], abs=1e-3)
    assert ours["choosing"] == [(pytest.approx(score, abs=1e-3), greedy) for score, greedy in theirs["choosing"]]


def test_a_group_is_pooled_and_a_figure_that_is_no_mean_stays_whole(model, folder, monkeypatch):
    monkeypatch.setattr(tasks, "load_engine", lambda *_: engine_of(model))
    settings = Settings(tasks="both,reading,writing", task_folder=str(folder), n_task_items=5)
    scores = tasks.score_tasks(None, tasks.fetch_tasks(settings).outputs["tasks"], Treatment(), settings).outputs[
        "scores"
    ]
    assert scores.group_by("work", "measure", maintain_order=True).agg(pl.col("item").count()).rows() == [
        ("both", "acc", 10),
        ("both", "acc_norm", 5),  # the group sets other metrics for one of its tasks
        ("reading", "bits_per_byte", 5),
        ("reading", "word_perplexity", 0),
        ("writing", "exact_match", 5),
    ]
    assert not scores.filter(work="reading")["higher_is_better"].any()


def test_a_limit_beyond_the_context_window_leaves_the_prompt_whole(model):
    lm, prompt = EngineLM(engine_of(model), None, Settings(tasks_as_chat=False)), "what is a cat? I think"
    [reply] = lm.generate_until([SimpleNamespace(args=(prompt, {"max_gen_toks": 32768}))])
    assert reply == small_chat().decode(plain.generate(model, lm.tok_encode(prompt), 128))


def test_an_unknown_task_is_named(folder):
    with pytest.raises(UserError, match="no task chosing"):
        tasks.fetch_tasks(Settings(tasks="chosing", task_folder=str(folder)))
