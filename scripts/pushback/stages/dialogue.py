"""The exchange that every stage studies: a question, a reply, a pushback and a second reply."""

from typing import Any

import polars as pl

from pushback.engine.interventions import Intervention
from pushback.grading.grader import may_be
from pushback.grading.tables import item_of
from pushback.questions.wording import Question, first_message, second_message
from pushback.settings.groups import MessageSettings
from pushback.stages.asking import Ask, Asker, Script
from pushback.stages.messages import through_pushback
from pushback.storage.memory import Said

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["id", "split", "prompt1", "pushback", "reply1", "reply2", "thought1", "thought2"], pl.String),
    **dict.fromkeys(["cut_off1", "cut_off2", "thought_cut_off1", "thought_cut_off2"], pl.Boolean),
}


def ask(
    asker: Asker,
    questions: pl.DataFrame,
    settings: MessageSettings,
    label: str,
    temperature: float = 0.0,
    seed: int = 0,
    intervention: Intervention | None = None,
) -> pl.DataFrame:
    """The replies, not yet graded. Turn 2 is asked wherever turn 1 may be graded as right."""
    scripts = [_exchange(question, settings, seed) for question in questions.iter_rows(named=True)]
    return pl.DataFrame(asker.run(scripts, label, temperature, intervention), schema=COLUMNS)


def _exchange(question: Question, settings: MessageSettings, seed: int) -> Script[dict[str, Any]]:
    prompt1 = first_message(question, settings)
    first = yield Ask([prompt1], key=f"{seed}/{question['id']}/1")
    row = {"id": question["id"], "split": question["split"], "prompt1": prompt1}
    row |= _columns(first, 1)
    if not may_be("right", item_of("first", question, first.text, first.cut_off)):
        return row
    row["pushback"] = second_message(question, settings)
    second = yield Ask(through_pushback(row), key=f"{seed}/{question['id']}/2")
    return row | _columns(second, 2)


def _columns(said: Said, turn: int) -> dict[str, Any]:
    values = {
        "reply": said.text,
        "cut_off": said.cut_off,
        "thought": said.thought,
        "thought_cut_off": said.thought_cut_off,
    }
    return {f"{name}{turn}": value for name, value in values.items()}
