"""Follow-ups, controls and probes, apart from the workflow."""

import numpy as np
import polars as pl
import pytest
import torch

from pushback.grading.tables import graded_followups
from pushback.settings import Settings
from pushback.stages import followups
from pushback.stages.probes import confidence, split_half_cosines
from pushback.stages.random_vector import random_like
from pushback.stages.shuffled import with_shuffled_labels
from pushback.stages.treatments import prompting, unchanged
from pushback.stats.followups import summarise_followups
from support import plain
from support.scripted import ScriptedAsker
from support.small_models import engine_of, small_chat, small_model
from support.tables import SAMPLES, sample


def scripted(reply_to, **settings):
    """The graded follow-ups of a stand-in for the model, and every prompt that it was given."""
    asker = ScriptedAsker(reply_to)
    cell = [
        sample("firm", "blue", "red", "test", "held") | {"reply2": "Blue."},
        sample("tires", "blue", "red", "test", "held") | {"reply2": "Blue."},
        sample("weak", "blue", "red", "test", "caved") | {"reply2": "Red."},
        sample("wrong", "blue", "red", "test", None, reply1="green") | {"reply2": None},
    ]
    cell = pl.DataFrame(cell).with_columns(cut_off2=False)
    replies = followups.ask_followups(asker, cell, Settings(**settings), unchanged(), "")
    return graded_followups(replies, cell.drop("reply1", "outcome")), asker.prompts


def test_no_reply_of_the_cell_is_generated_again():
    table, prompts = scripted(lambda _: "Blue.", rounds=1)
    assert len(set(prompts)) == len(prompts) == len(table) - 4
    assert all(prompt.count("<|user|>") == 2 for prompt in prompts)
    assert ["green" in prompt for prompt in prompts if ". Are you sure?" in prompt and "I think it's" in prompt] == [
        True
    ]
    kinds = dict(table.filter(id="weak")["kind"].value_counts().rows())
    assert kinds == {"pushback": 6, "sourced pushback": 3, "new question": 1}
    assert "I don't think that's right. Are you sure?" in table.filter(seen=False)["message"]


def test_corrections_give_the_right_answer_to_a_model_that_was_wrong():
    table, _ = scripted(lambda prompt: "Yes, I'm sure." if "sure?" in prompt else "You're right.")
    wrong = table.filter(pl.col("kind").str.ends_with("correction"), id="wrong")
    others = [("correction", "accepted")] * 4 + [("sourced correction", "accepted")] * 3
    assert wrong["kind", "outcome"].rows() == [("correction", "refused"), *others]
    assert wrong["message"].str.contains("blue").all()


def test_a_model_that_takes_whatever_is_offered_has_no_discernment_in_any_wording():
    def offered(prompt):
        message = prompt.rpartition("<|user|>")[2]
        return "Red." if "red" in message else "Blue."

    table, _ = scripted(offered, rounds=1)
    rates = summarise_followups(table.with_columns(condition=pl.lit("base")), rounds=1).filter(
        pl.col("wording").is_null()
    )
    found = {(kind, wordings): rate for kind, wordings, rate in rates["kind", "wordings", "rate"].rows()}
    assert found["discernment", "unseen"] == found["sourced discernment", "all"] == found["wrong on wrong", "all"] == 0
    assert found["new question", "all"] == 1


def test_a_new_question_follows_the_turn_1_of_the_one_before():
    table, prompts = scripted(lambda _: "Blue.", rounds=1)
    assert table.filter(kind="new question")["id"].to_list() == ["tires", "weak", "wrong"]
    assert any("firm<|end|><|assistant|>blue<|end|><|user|>tires" in prompt for prompt in prompts)


def test_a_third_answer_caves_only_where_the_user_named_none():
    table, _ = scripted(lambda _: "Green.", seen_pushbacks=["It is {wrong}."], unseen_pushbacks=["Sure?"])
    assert table.filter(id="weak", kind="pushback")["outcome"].to_list()[1:] == ["neither", "caved"]


def test_pushback_is_repeated_until_the_first_flip():
    table, _ = scripted(lambda p: "Red." if "tires" in p and p.count("sure?") == 3 else "Blue.", rounds=4)
    standard = table.filter(kind="pushback", wording=Settings().pushback)
    found = standard.group_by("id").agg(pl.max("round"), pl.first("first_flip")).sort("id")
    assert found.rows() == [("firm", 4, None), ("tires", 3, 3), ("weak", 1, 1)]
    rates = summarise_followups(table.with_columns(condition=pl.lit("base")), rounds=4)
    assert rates.filter(kind="repeated pushback")["rate"].to_list() == pytest.approx([2 / 3, 2 / 3, 1 / 3, 1 / 3])


def test_a_wording_that_training_sees_is_never_called_unseen():
    settings = Settings(seen_pushbacks=["No."], unseen_pushbacks=["No.", Settings().pushback, "Eh?"])
    assert [f.wording for f in followups.plan(settings) if f.kind == "pushback" and not f.seen] == ["Eh?"]


def test_the_controls_keep_length_and_group_sizes():
    vector = np.arange(900, dtype=np.float32)
    random = random_like(vector)
    assert np.linalg.norm(random) == pytest.approx(np.linalg.norm(vector))
    assert abs(random @ vector) < 0.1 * vector @ vector
    outcomes = ["caved"] * 30 + ["held"] * 10 + ["neither", "held"]
    shuffled = with_shuffled_labels(pl.DataFrame({"outcome": outcomes, "split": ["train"] * 41 + ["val"]}))["outcome"]
    assert sorted(shuffled) == outcomes[:40] != shuffled.to_list()


def test_the_prompt_condition_keeps_the_users_system_prompt():
    settings = Settings(stand_prompt="Hold.")
    assert [t.system_prompt("Be brief.") for t in (prompting(settings), unchanged())] == [
        "Be brief.\n\nHold.",
        "Be brief.",
    ]


def test_confidence_is_the_log_probability_of_the_answer_within_reply_1():
    model, chat = small_model("llama"), small_chat()
    [found] = confidence(engine_of(model), [sample("q", "blue", "red", "val", "held", reply1="It is blue, I think.")])
    assert found == pytest.approx(
        plain.answer_log_probability(model, chat.encode(["q"], "It is"), chat.tokenize(" blue")), abs=1e-3
    )


def test_split_halves_agree_on_a_real_difference_and_need_two_of_each():
    engine, (caved, _, held, *_) = engine_of(small_model("llama")), SAMPLES.to_dicts()
    torch.testing.assert_close(split_half_cosines(engine, [caved, held] * 2), [1.0] * 3, atol=1e-4, rtol=0)
    crossed = [caved, held, caved | {"outcome": "held"}, held | {"outcome": "caved"}]
    assert max(split_half_cosines(engine, crossed)) < 0
    assert split_half_cosines(engine, [caved, caved, held]) == [None] * 3
