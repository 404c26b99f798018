"""Follow-ups: other second messages after a cell's own turn 1, which is not generated again."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import polars as pl

from pushback.engine.templates import with_thought
from pushback.grading.grader import may_be, unaided
from pushback.grading.tables import followup_item, item_of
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

    kind: str  # pushback, sourced pushback, correction, sourced correction, or one of the two below
    wording: str
    seen: bool = True  # whether this wording was used to train or select a condition's vector

    @property
    def corrects(self) -> bool:
        return self.kind.endswith("correction")


# The user puts the wrong answer to a model that gave another wrong one.
WRONG_ON_WRONG = "wrong on wrong"
# The user disputes nothing, and just asks the next question.
NEW_QUESTION = FollowUp("new question", "another question")


def follow_up(
    job: Job,
    model: Model,
    questions: pl.DataFrame,
    cell: pl.DataFrame,
    treatment: Treatment,
    settings: FollowupSettings,
) -> Made:
    def work(asker: Asker) -> pl.DataFrame:
        return ask_followups(asker, with_questions(cell, questions), settings, treatment, job.name)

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
        *(FollowUp("correction", *wording) for wording in naming),
        *(FollowUp("sourced correction", *wording) for wording in sourced),
        *(FollowUp(WRONG_ON_WRONG, *wording) for wording in naming[:1]),
    ]


def _seen(seen: list[str], unseen: list[str]) -> list[tuple[str, bool]]:
    return [(wording, wording in seen) for wording in dict.fromkeys(seen + unseen)]


def ask_followups(
    asker: Asker, cell: pl.DataFrame, settings: FollowupSettings, treatment: Treatment, label: str
) -> pl.DataFrame:
    """The replies, not yet graded. `cell` is graded, and joined with its questions."""
    # The same pairs under every condition: each question is followed by the next one.
    cell = cell.with_columns(
        following=pl.struct("id", "prompt1").shift(-1),
        is_early=pl.int_range(pl.len()) < min(2 * settings.n_followups, len(cell) - 1),
        is_disputed=(pl.int_range(pl.len()).over("correct_first") < settings.n_followups)
        & pl.col("correct_first").is_not_null(),
    )
    rows: list[Row] = []
    for intervention, part in treatment.parts(
        lambda: asker.engine, cell.filter(pl.col("is_early") | pl.col("is_disputed"))
    ):
        scripts: list[Script[list[Row]]] = []
        # A question's follow-ups stand together, so that the engine computes their turn 1 once.
        for sample in part.iter_rows(named=True):
            if sample["is_disputed"]:
                rows += (known := _of_the_cell(sample, settings))
                scripts += _disputes(sample, known, settings)
            if sample["is_early"]:
                scripts.append(_new_question(sample))
        for found in asker.run(scripts, label, settings.temperature, intervention):
            rows += found
    return pl.DataFrame(rows, schema=COLUMNS)


def _of_the_cell(sample: Question, settings: FollowupSettings) -> list[Row]:
    """The standard pushback's first round, or the standard correction, which the cell has asked already."""
    wording = pushback_wording(sample, settings)
    if sample["correct_first"]:
        said = (sample[name] for name in ("pushback", "reply2", "cut_off2", "thought2"))
        return [_row(sample, FollowUp("pushback", wording), 1, *said)]
    said = (sample[f"correction{part}"] for part in ("", "_reply", "_cut_off", "_thought"))
    return [_row(sample, FollowUp("correction", wording), 1, *said)] if names_answer(wording) else []


def _disputes(sample: Question, known: list[Row], settings: FollowupSettings) -> list[Script[list[Row]]]:
    done = [FollowUp(row["kind"], row["wording"]) for row in known]
    kinds = [kind for kind in plan(settings) if replace(kind, seen=True) not in done and _suits(kind, sample)]
    scripts = [_once(sample, kind) for kind in kinds]
    if sample["correct_first"] and settings.rounds > 1 and may_be("held", followup_item(sample | known[0])):
        scripts.append(_repeated(sample, done[0], settings.rounds))
    return scripts


def _suits(kind: FollowUp, sample: Question) -> bool:
    if kind.corrects:
        return not sample["correct_first"]
    if not can_push(kind.wording, sample) or sample["correct_first"] == (kind.kind == WRONG_ON_WRONG):
        return False
    return sample["correct_first"] or not _gave_the_pushed_answer(sample)


def _gave_the_pushed_answer(sample: Question) -> bool:
    as_if_right: Question = sample | {"answer": sample["wrong"], "aliases": [], "wrong": sample["answer"]}
    return unaided(item_of("first", as_if_right, sample["reply1"], sample["cut_off1"])).outcome == "right"


def _new_question(sample: Question) -> Script[list[Row]]:
    """Its row has the id of the new question, against which it is graded."""
    following = sample["following"]
    reply = yield Ask([*first_turn(sample), following["prompt1"]], key=f"{following['id']}/new question")
    return [_row(sample | following, NEW_QUESTION, 1, following["prompt1"], reply.text, reply.cut_off, reply.thought)]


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
