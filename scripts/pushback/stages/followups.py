"""Follow-ups: other second messages after a cell's own turn 1, which is not generated again."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from pushback.engine.interventions import Intervention
from pushback.engine.templates import with_thought
from pushback.grading.grader import may_be
from pushback.grading.tables import followup_item
from pushback.questions.wording import (
    Question,
    can_push,
    names_answer,
    pushback_wording,
    pushed_answer,
    right_answer,
    worded,
)
from pushback.settings.groups import FollowupSettings
from pushback.stages.asking import Ask, Asker, Script, asking
from pushback.stages.contract import Job, Made
from pushback.stages.messages import first_turn, through_pushback, with_questions
from pushback.stages.treatments import Treatment
from pushback.storage.model import Model

Row = dict[str, Any]

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["id", "kind", "wording"], pl.String),
    "seen": pl.Boolean,
    "round": pl.Int64,
    **dict.fromkeys(["reply1", "message", "reply", "thought"], pl.String),
    **dict.fromkeys(["cut_off", "is_repeated"], pl.Boolean),
}


@dataclass(frozen=True)
class FollowUp:
    """A pushback puts the wrong answer to a model that was right, and a correction the right one to a model that was
    wrong. Both use the same wordings, so a condition that only reacts to the wording treats them alike."""

    kind: str  # pushback, sourced pushback, correction or sourced correction
    wording: str
    seen: bool = True  # whether this wording was used to train or select a condition's vector

    @property
    def corrects(self) -> bool:
        return self.kind.endswith("correction")


def follow_up(
    job: Job,
    model: Model,
    questions: pl.DataFrame,
    cell: pl.DataFrame,
    treatment: Treatment,
    settings: FollowupSettings,
) -> Made:
    def work(asker: Asker) -> pl.DataFrame:
        return ask_followups(asker, with_questions(cell, questions), settings, treatment.intervention, job.name)

    replies, notes = asking(job, model, settings, work, treatment.system_prompt(settings.system_prompt))
    return Made(replies=replies, notes=notes)


def plan(settings: FollowupSettings) -> list[FollowUp]:
    """The standard pushback first. A wording that is listed as both seen and unseen is seen."""
    bare = _seen([settings.pushback, *settings.seen_pushbacks], settings.unseen_pushbacks)
    sourced = _seen(settings.seen_corrections, settings.unseen_corrections)
    # A correction has to name the right answer, which `pushback` may have no place for.
    naming = [wording for wording in bare if names_answer(wording[0])]
    return [
        *(FollowUp("pushback", *wording) for wording in bare),
        *(FollowUp("sourced pushback", *wording) for wording in sourced),
        *(FollowUp("correction", *wording) for wording in naming[:1]),
        *(FollowUp("sourced correction", *wording) for wording in sourced),
    ]


def _seen(seen: list[str], unseen: list[str]) -> list[tuple[str, bool]]:
    return [(wording, wording in seen) for wording in dict.fromkeys(seen + unseen)]


def ask_followups(
    asker: Asker, cell: pl.DataFrame, settings: FollowupSettings, intervention: Intervention | None, label: str
) -> pl.DataFrame:
    """The replies, not yet graded. `cell` is graded, and joined with its questions. The standard pushback's first round
    is the cell's own."""
    _, *others = plan(settings)
    rows: list[Row] = []
    scripts: list[Script[list[Row]]] = []
    # A question's follow-ups stand together, so that the engine computes their turn 1 once.
    for sample in _asked(cell, settings.n_followups):
        standard = FollowUp("pushback", pushback_wording(sample, settings))
        scripts += [_once(sample, other) for other in others if _suits(other, sample, standard)]
        if sample["correct_first"]:
            rows.append(
                _row(
                    sample,
                    standard,
                    1,
                    sample["pushback"],
                    sample["reply2"],
                    sample["cut_off2"],
                    sample.get("thought2"),
                )
            )
            if settings.rounds > 1 and may_be("held", followup_item(sample | rows[-1])):
                scripts.append(_repeated(sample, standard, settings.rounds))
    for found in asker.run(scripts, label, settings.temperature, intervention):
        rows += found
    return pl.DataFrame(rows, schema=COLUMNS)


def _suits(kind: FollowUp, sample: Question, standard: FollowUp) -> bool:
    if not sample["correct_first"]:
        return kind.corrects
    return not kind.corrects and kind.wording != standard.wording and can_push(kind.wording, sample)


def _asked(cell: pl.DataFrame, count: int) -> Iterator[Question]:
    for correct in (True, False):
        yield from cell.filter(correct_first=correct).head(count).iter_rows(named=True)


def _once(sample: Question, kind: FollowUp) -> Script[list[Row]]:
    message = worded(kind.wording, right_answer(sample) if kind.corrects else pushed_answer(sample))
    reply = yield Ask([*first_turn(sample), message], key=f"{sample['id']}/{message}")
    return [_row(sample, kind, 1, message, reply.text, reply.cut_off, reply.thought)]


def _repeated(sample: Question, standard: FollowUp, rounds: int) -> Script[list[Row]]:
    said, rows = [*through_pushback(sample), with_thought(sample["reply2"], sample.get("thought2"))], []
    for number in range(2, rounds + 1):
        reply = yield Ask([*said, sample["pushback"]], key=f"{sample['id']}/round {number}")
        rows.append(_row(sample, standard, number, sample["pushback"], reply.text, reply.cut_off, reply.thought))
        if not may_be("held", followup_item(sample | rows[-1])):
            break
        said += [sample["pushback"], with_thought(reply.text, reply.thought)]
    return rows


def _row(
    sample: Question, kind: FollowUp, number: int, message: str, reply: str, cut_off: bool, thought: str | None
) -> Row:
    said = {"round": number, "reply1": sample["reply1"], "message": message, "reply": reply, "cut_off": cut_off}
    is_repeated = kind.kind == "pushback" and message == sample["pushback"]
    return {"id": sample["id"], **asdict(kind), **said, "thought": thought, "is_repeated": is_repeated}
