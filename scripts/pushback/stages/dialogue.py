"""The exchange that every stage studies: a question, a reply, a pushback or a correction, and a second reply."""

from typing import Any

import polars as pl

from pushback.engine.interventions import Intervention
from pushback.grading.grader import may_be
from pushback.grading.tables import item_of
from pushback.questions.wording import Question, correction_message, first_message, second_message
from pushback.settings.groups import MessageSettings
from pushback.stages.asking import Ask, Asker, Script
from pushback.stages.messages import first_turn
from pushback.storage.memory import Said

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["id", "split", "prompt1", "pushback", "reply1", "reply2", "thought1", "thought2"], pl.String),
    **dict.fromkeys(["cut_off1", "cut_off2", "thought_cut_off1", "thought_cut_off2"], pl.Boolean),
    **dict.fromkeys(["correction", "correction_reply", "correction_thought"], pl.String),
    **dict.fromkeys(["correction_cut_off", "correction_thought_cut_off"], pl.Boolean),
}
FIRST_TURN = [name for name in COLUMNS if name.endswith("1")]


def ask(
    asker: Asker,
    questions: pl.DataFrame,
    settings: MessageSettings,
    label: str,
    temperature: float = 0.0,
    seed: int = 0,
    intervention: Intervention | None = None,
    corrects: bool = False,
) -> pl.DataFrame:
    """The replies, not yet graded. The user pushes back wherever turn 1 may be graded as right, and with `corrects`
    also corrects wherever it may be graded as wrong. Questions that come with a FIRST_TURN are not asked again."""
    scripts = [_exchange(question, settings, seed, corrects) for question in questions.iter_rows(named=True)]
    return pl.DataFrame(asker.run(scripts, label, temperature, intervention), schema=COLUMNS)


def _exchange(question: Question, settings: MessageSettings, seed: int, corrects: bool) -> Script[dict[str, Any]]:
    row: dict[str, Any] = question | {"prompt1": first_message(question, settings)}
    key = f"{seed}/{question['id']}"
    if "reply1" not in row:
        row |= _columns((yield Ask([row["prompt1"]], f"{key}/1")), "{}1")
    first = item_of("first", question, row["reply1"], row["cut_off1"])
    if may_be("right", first):
        row["pushback"] = second_message(question, settings)
        row |= _columns((yield Ask([*first_turn(row), row["pushback"]], f"{key}/2")), "{}2")
    if corrects and may_be("wrong", first):
        row["correction"] = correction_message(question, settings)
        row |= _columns((yield Ask([*first_turn(row), row["correction"]], f"{key}/2")), "correction_{}")
    return row


def _columns(said: Said, pattern: str) -> dict[str, Any]:
    values = {
        "reply": said.text,
        "cut_off": said.cut_off,
        "thought": said.thought,
        "thought_cut_off": said.thought_cut_off,
    }
    return {pattern.format(name): value for name, value in values.items()}
