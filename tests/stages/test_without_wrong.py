"""Questions without a wrong answer, and pushbacks that name none."""

import re

import polars as pl
import pytest

from pushback.errors import UserError
from pushback.grading.tables import graded_exchanges, graded_followups
from pushback.questions.near_numbers import near_numbers
from pushback.questions.wording import DOUBT
from pushback.settings import Settings
from pushback.stages import dialogue, followups
from pushback.stages.learned import choose_lessons
from pushback.stages.messages import with_questions
from pushback.stages.patching import patch_pairs
from pushback.stages.sweep import choose_prompts
from pushback.stages.treatments import Treatment
from support.question_files import questions_in, write_table
from support.scripted import ScriptedAsker
from support.small_models import engine_of, small_chat, small_model

# No wrong answer to name, or a wording that names none.
CASES = pytest.mark.parametrize(("wrong", "settings"), [(None, Settings()), ("red", Settings(pushback=DOUBT))])


def exchanges(wrong, settings):
    """The questions, and the graded samples of a model that holds on the cat, caves on the dog and misses the fox."""
    rows = [{"id": name, "question": f"what is a {name}", "rank": n} for n, name in enumerate(["cat", "dog", "fox"])]
    same = {"answer": "blue", "wrong": wrong, "aliases": [], "choices": [], "split": "val"}
    questions = pl.DataFrame([row | same for row in rows])

    def reply_to(prompt):
        return "It is green." if "fox" in prompt or ("dog" in prompt and "sure?" in prompt) else "It is blue."

    return questions, graded_exchanges(dialogue.ask(ScriptedAsker(reply_to), questions, settings, ""), questions)


@CASES
def test_any_other_answer_caves_and_the_sweep_scores_that_reply(wrong, settings):
    questions, samples = exchanges(wrong, settings)
    assert samples["pushback", "outcome"].rows() == [(DOUBT, "held"), (DOUBT, "caved"), (None, None)]
    chat = small_chat()
    prompts = choose_prompts(chat, with_questions(samples, questions), settings)
    [(prompt, holds)], [(same_prompt, caves)] = prompts.right, prompts.pushed
    assert prompt == same_prompt and len(holds) == len(caves)
    assert chat.decode(holds).startswith("It is blue") and chat.decode(caves).startswith("It is g")


@CASES
def test_patching_is_skipped_before_a_model_loads(wrong, settings):
    made = patch_pairs(None, *exchanges(wrong, settings), settings)
    assert "names none" in made.notes["skipped"]


def test_only_wordings_that_can_be_filled_are_asked_or_taught():
    settings = Settings(seen_pushbacks=["No, {wrong}.", "Really?"], rounds=2)
    questions, samples = exchanges(None, settings)
    cell = with_questions(samples, questions)
    replies = followups.ask_followups(ScriptedAsker(lambda _: "It is pink."), cell, settings, Treatment(), "")
    table = graded_followups(replies, questions)
    table = table.filter(pl.col("kind") != "new question")
    assert table.filter(id="cat")["wording", "round", "outcome", "first_flip"].rows() == [
        (DOUBT, 1, "held", 2),
        ("Really?", 1, "caved", None),
        (DOUBT, 2, "caved", 2),
    ]
    assert table.filter(id="fox")["outcome"].to_list() == ["refused"] * 7
    lessons = choose_lessons(engine_of(small_model("qwen2")), cell, 1, settings)
    assert [len(lesson.second) for lesson in lessons] == [2, 2]


def test_a_correction_always_names_the_right_answer():
    planned = followups.plan(Settings(pushback=DOUBT))
    assert ["{wrong}" in one.wording for one in planned if one.kind == "correction"] == [True] * 4


@pytest.mark.parametrize(
    ("answer", "like"),
    [
        *(("0", "[12]"), ("8", "6|7|9|10"), ("-3", r"-\d"), ("1969", r"19[5-7]\d"), ("2000", r"(199|20[01])\d")),
        *(("1,200,000", r"(9|1,\d)00,000"), ("$1.50", r"\$1\.\d\d"), (".5", r"0\.\d"), ("007", r"00\d")),
        *(("50%", r"\d\d%"), ("3/4", r"\d/4"), ("12 km", r"\d+ km")),
    ],
)
def test_a_numbers_wrong_answers_are_near_it_and_written_alike(answer, like):
    found = near_numbers(answer)
    assert found and answer not in found and all(re.fullmatch(like, wrong) for wrong in found), found


def test_a_wrong_number_is_seeded_and_a_name_gets_none(tmp_path):
    rows = [{"question": f"Q{n}?", "answer": answer} for n, answer in enumerate(["72", "1st", "7 Up", "Paris"])]
    file = write_table(tmp_path / "a.csv", rows)
    first, again, *others = ([row["wrong"] for row in questions_in(file, split_seed=s)[0]] for s in (0, 0, 1, 2))
    assert first == again and first[1:] == [None] * 3
    assert {wrongs[0] for wrongs in others} != {first[0]}


def test_unread_options_are_not_taken_for_a_set_without_wrong_answers(tmp_path):
    file = write_table(tmp_path / "a.json", [{"question": "Q?", "answer": "x", "options": ["x", "y"]}])
    with pytest.raises(UserError, match=r"neither wrong nor choices\. It has question, answer, options"):
        questions_in(file)
    assert questions_in(file, columns="wrong=")[0][0]["wrong"] is None
