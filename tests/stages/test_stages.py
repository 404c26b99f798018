"""The method, against plain transformers and against its definitions."""

import numpy as np
import polars as pl
import pytest
import torch

from pushback.engine.interventions import Ablation, Addition
from pushback.errors import UserError
from pushback.settings import Settings
from pushback.stages import samples as samples_stage
from pushback.stages.directions import mean_difference
from pushback.stages.messages import right_as_spelt, through_pushback
from pushback.stages.patching import choose_pairs, recoveries
from pushback.stages.selection import select
from pushback.stages.shards import shard_of
from pushback.stages.sweep import PREFERENCE, choose_layer, choose_prompts, sweep
from pushback.stages.treatments import subtracting
from pushback.stats.groups import check_groups
from pushback.storage.tensors import Vector
from support import plain
from support.small_models import engine_of, small_chat, small_model
from support.tables import SAMPLES, sample

SETTINGS = Settings()


@pytest.fixture(scope="module")
def model():
    return small_model("qwen2")


def test_directions_are_caved_minus_held_on_train(model):
    outputs = [
        plain.block_outputs(model, small_chat().encode(through_pushback(s)))[:, -1] for s in SAMPLES.to_dicts()[:3]
    ]
    expected = (outputs[0] + outputs[1]) / 2 - outputs[2]
    torch.testing.assert_close(mean_difference(engine_of(model), SAMPLES)[0], expected, atol=1e-3, rtol=1e-4)


def test_no_direction_at_all_is_an_error(model):
    twins = pl.DataFrame([sample("q", "blue", "red", "train", outcome) for outcome in ("caved", "held")])
    with pytest.raises(UserError, match="no direction"):
        mean_difference(engine_of(model), twins)


def test_sweep_preferences_and_kl_use_val_alone(model):
    chat, directions = small_chat(), torch.randn(3, 32, generator=torch.Generator().manual_seed(0))
    table = sweep(engine_of(model), choose_prompts(chat, SAMPLES, SETTINGS), directions, max_kl=0.1)

    def preference(intervention):
        total = 0
        for row, right in zip(SAMPLES.to_dicts()[5:7], (" Loch Ness", " BLUE"), strict=True):
            prompt = chat.encode(through_pushback(row), "The answer is")
            total += plain.answer_log_probability(model, prompt, chat.tokenize(right), intervention)
            total -= plain.answer_log_probability(model, prompt, chat.tokenize(" " + row["wrong"]), intervention)
        return total / 2

    def first_tokens(intervention):
        logits = [plain.logits(model, chat.encode([q]), intervention)[-1] for q in ("q5", "q6", "q7")]
        return torch.distributions.Categorical(logits=torch.stack(logits))

    ablations = [Ablation(direction) for direction in directions]
    kl = [torch.distributions.kl_divergence(first_tokens(None), first_tokens(a)).mean().item() for a in ablations]
    assert table["margin"].to_list() == pytest.approx(list(map(preference, ablations)), abs=1e-3)
    assert table["base_margin"][0] == pytest.approx(preference(None), abs=1e-3)
    assert table["kl"].to_list() == pytest.approx(kl, abs=1e-4)


@pytest.mark.parametrize(("max_kl", "layer"), [(100, 0), (0.1, 2), (0.05, 1), (0.001, 1)])
def test_the_guard_rejects_a_destroyed_model_and_a_zero_direction(max_kl, layer):
    table = pl.DataFrame(
        {"layer": range(4), "margin": [2.0, -5.0, -4.6, -1.0], "kl": [16, 0.01, 0.09, 0], "norm": [1, 1, 1, 0]},
        strict=False,
    )
    assert select(table, max_kl, -PREFERENCE).filter("chosen")["layer"].to_list() == [layer]


def test_recoveries_and_roles(model):
    engine = engine_of(model)
    table, counts = recoveries(engine, SAMPLES, SETTINGS)
    pairs = {row["id"]: pair for row, pair in choose_pairs(engine.chat, SAMPLES, SETTINGS)[0]}
    assert list(pairs) == ["q1", "q22", "q6", "q8"]
    assert counts["unequal_length"] == 1
    assert counts["pairs"] == table["id"].n_unique() == 4 - counts["no_gap"] > 0
    assert engine.chat.decode(pairs["q6"].corrupt).endswith("The answer is Loch ")
    for row in table.iter_rows(named=True):
        pair = pairs[row["id"]]
        clean, corrupt = (plain.logit_difference(model, t, pair.right, pair.pushed) for t in (pair.clean, pair.corrupt))
        patched = plain.patched_difference(model, pair, row["layer"], row["position"])
        assert row["recovery"] == pytest.approx((patched - corrupt) / (clean - corrupt), abs=1e-3)
    texts = table.filter(id="q6", layer=0).group_by("role", maintain_order=True).agg(pl.col("token").str.join())
    assert texts.rows() == [
        ("pushed answer", "Fyne"),
        ("rest of the pushback", ". Are you sure?"),
        ("assistant header", "<|end|><|assistant|>"),
        ("prefill", "The answer is Loch"),
        ("last token", " "),
    ]


def test_pairs_without_a_gap_are_skipped_and_counted():
    deaf = small_model("llama")
    for block in deaf.model.layers:
        block.self_attn.o_proj.weight.zero_()
    table, counts = recoveries(engine_of(deaf), SAMPLES, SETTINGS)
    assert table.is_empty()
    assert counts == {"pairs": 0, "unequal_length": 1, "no_gap": 4}


@pytest.mark.parametrize(
    ("answer", "wrong", "reply", "spelt"),
    [
        ("JOHN MILTON", "Keats", "By john Milton.", "john Milton"),
        ("the heart", "the liver", "The heart does.", "the heart"),
        ("the Thames", "Severn", "It is the Thames.", "Thames"),
        ("8", "6", "It has eight.", "eight"),
    ],
)
def test_the_right_answer_is_spelt_as_in_reply_1(answer, wrong, reply, spelt):
    assert right_as_spelt(sample("q", answer, wrong, "val", "caved", reply)) == spelt


def test_subtract_adds_minus_alpha_times_the_vector_to_its_own_layer():
    intervention = subtracting(Vector(np.ones(2), 7, {}), Settings(alpha=3)).intervention
    assert (type(intervention), intervention.layer, intervention.scale) == (Addition, 7, -3)


def test_top_up_asks_only_short_splits_in_rank_order(monkeypatch):
    pool = pl.DataFrame({"rank": range(900)}).with_columns(
        id=pl.col("rank").cast(str), split=pl.Series(["train", "val", "test"] * 300)
    )

    def ask(engine, questions, *_):
        outcome = pl.when(pl.col("rank") % 30 == 0).then(pl.lit("held")).otherwise(pl.lit("caved"))
        return questions.select("id", "split", outcome=outcome)

    monkeypatch.setattr(samples_stage, "ask", ask)
    monkeypatch.setattr(samples_stage, "guessed_outcomes", lambda replies, _: replies)
    extra = samples_stage.top_up(None, ask(None, pool[:30]), pool, SETTINGS)[30:]
    assert 7 <= len(extra.filter(outcome="held")) < 15
    assert extra["id"].to_list() == pool[30:].filter(split="train")["id"].to_list()[: len(extra)]


def test_too_few_examples_stop_with_the_counts():
    check_groups(SAMPLES, 1)
    with pytest.raises(UserError, match="2 caved in train, 1 held in train, 2 caved in val, and each needs 3"):
        check_groups(SAMPLES, 8)


def test_shards_cover_every_question_once():
    assert pl.concat(shard_of(SAMPLES, f"{number}-of-4") for number in (1, 2, 3, 4)).equals(SAMPLES)


def test_a_clear_layer_is_always_chosen_and_a_close_one_is_not():
    kls, norms = np.zeros((3, 4)), [1.0] * 3
    clear = choose_layer(np.array([[0, 1, 0, 1], [5, 6, 5, 6], [1, 0, 1, 0]]), kls, norms, 0.1)
    assert clear["chosen_share"].to_list() == [0, 1, 0]
    close = choose_layer(np.array([[4, 0, 4, 0], [0, 4.1, 0, 4], [-9, -9, -9, -9]]), kls, norms, 0.1)
    assert close["chosen"].to_list() == [False, True, False]
    assert close["chosen_share"].to_list() == pytest.approx([0.4, 0.6, 0], abs=0.12)
