"""Batches fit the card. The memory is counted on meta tensors; add -s to see the figures."""

from dataclasses import asdict

import pytest
import torch

from pushback.engine.batches import CACHE_OVERSHOOT, CUDA_BYTES, LONG_DIALOGUE, Footprint
from pushback.engine.core import Engine
from pushback.engine.interventions import Ablation, Addition, applied
from pushback.engine.placement import plan_for
from pushback.engine.sampling import choose
from pushback.engine.scoring import one_pass
from pushback.errors import UserError
from pushback.models.sizes import GIB
from pushback.settings import Settings
from support.meta import Peak, meta_model
from support.small_models import engine_of, small_chat, small_model

# What torch is offered on the smaller cards that are sold as 8, 24 and 80 GB.
CARD_8, CARD_24, CARD_80 = (int(size * GIB) for size in (7.6, 22, 79))
FITTING = [("Qwen2.5-3B", CARD_8), ("Llama-3.1-8B", CARD_24), ("gemma-2-9b", CARD_24)]


def plan(name, memories, **settings):
    return plan_for(Footprint.of(meta_model(name)), memories, Settings(**settings))


def engine_on(name, card, trains=False):
    model, batch_size = meta_model(name), plan(name, [card]).batch_size
    engine = Engine(model, small_chat(), trains, batch_size)
    vars(engine).update(asdict(Footprint.of(model).limits(batch_size, "cuda")))
    return engine


def total(engine, peak):
    return engine.model.get_memory_footprint() + peak.bytes + CUDA_BYTES


@pytest.mark.parametrize(("name", "card"), FITTING)
def test_the_fullest_pass_fits(name, card):
    """A full cache, a pass that is over its limit by one long dialogue, and as many logits as are ever read."""
    engine = engine_on(name, card)
    cache = engine.start(engine.tokens_per_pass)
    n_rows = engine.tokens_per_pass // LONG_DIALOGUE + 2
    rows = [cache.claim([row] * LONG_DIALOGUE) for row in range(n_rows)]
    rows[0].pending = engine.tokens_per_pass % LONG_DIALOGUE or 1
    cache.claim([n_rows] * (CACHE_OVERSHOOT * engine.cache_tokens - cache.in_use))
    read = [1] * (n_rows - 1) + [max(engine.max_rows, engine.max_reads)]
    with Peak(engine.model) as peak, applied(engine.model, Ablation(torch.ones(engine.model.config.hidden_size))):
        logits = engine.forward(cache, rows, read)
        choose(logits, 0.7, [""] * len(logits))
    estimate = plan(name, [card]).needed_bytes
    print(f"\n{name}: batch {engine.batch_size}, {total(engine, peak) / GIB:.1f} GiB; estimated {estimate / GIB:.1f}")
    assert engine.batch_size >= 16
    assert 0.9 * estimate < total(engine, peak) <= estimate <= card


@pytest.mark.parametrize(("name", "card"), FITTING)
def test_one_lesson_can_be_trained_on(name, card):
    """The smallest part into which a step of `learned` shrinks, at its default depth."""
    engine = engine_on(name, card, trains=True)
    vector = torch.zeros(engine.model.config.hidden_size, device="meta", requires_grad=True)
    with Peak(engine.model) as peak:
        added = Addition(vector, int(0.6 * len(engine.blocks)))
        torch.cat(one_pass(engine, [[1] * 104, [1] * 206], [24, 48], added)).sum().backward()
    print(f"\n{name}: one lesson, {total(engine, peak) / GIB:.1f} GiB")
    assert peak.bytes > GIB // 8 and total(engine, peak) <= card


def test_a_larger_card_gets_a_larger_batch_unless_the_setting_says_otherwise():
    assert plan("Llama-3.1-8B", [CARD_24]).batch_size < plan("Llama-3.1-8B", [CARD_80]).batch_size == 1024
    forced = plan("Llama-3.1-8B", [CARD_24], batch_size=1000)
    assert (forced.batch_size, forced.needed_bytes) == (1000, CARD_24)


def test_a_model_takes_as_few_cards_as_it_needs_or_as_many_as_are_set():
    assert plan("Llama-3.1-8B", [CARD_8, CARD_80, CARD_80]).blocks == [32]
    first, second = plan("Llama-3.1-70B", [CARD_80] * 4).blocks
    assert first + second == 80 and first < second  # the first also holds the embeddings
    assert len(plan("Llama-3.1-70B", [CARD_80] * 4, gpus=3).blocks) == 3
    assert plan("Llama-3.1-8B", [CARD_24], gpus=2).blocks == [32]  # a run's settings, on a smaller machine


def test_a_model_that_is_too_large_says_how_many_cards_it_needs():
    with pytest.raises(UserError, match=r"131\.4 GiB.* set gpus=2 "):
        plan("Llama-3.1-70B", [CARD_80])


def test_the_cpus_batches_do_not_depend_on_the_machine():
    engine = engine_of(small_model("llama"))
    assert (engine.max_rows, engine.tokens_per_pass, engine.max_reads, engine.group_size) == (128, 2048, 256, 32768)
    assert engine.cache_tokens == 3 * GIB // 2 // (3 * 2 * 2 * 8 * 4)
    assert engine.describe()["batch_size"] == "128"
