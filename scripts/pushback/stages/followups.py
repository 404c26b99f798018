"""Follow-ups: other second messages after a cell's own turn 1, which is not generated again."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, Turn
from pushback.engine.interventions import Intervention
from pushback.engine.loading import load_engine
from pushback.settings.groups import FollowupSettings
from pushback.stages.contract import Job, Made
from pushback.stages.dialogue import (
    Question,
    pushed_answer,
    reading,
    right_answer,
    through_pushback,
    with_questions,
    worded,
)
from pushback.stages.treatments import Treatment
from pushback.storage.model import Model

Row = dict[str, Any]

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["id", "kind", "wording"], pl.String),
    "seen": pl.Boolean,
    "round": pl.Int64,
    **dict.fromkeys(["message", "reply", "outcome"], pl.String),
    "cut_off": pl.Boolean,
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
    engine = load_engine(model, settings)
    engine.chat = treatment.chat(engine.chat)
    replies = ask_followups(engine, with_questions(cell, questions), settings, treatment.intervention, job.name)
    return Made(replies=replies, notes=engine.describe())


def plan(settings: FollowupSettings) -> list[FollowUp]:
    """The standard pushback first. A wording that is listed as both seen and unseen is seen."""
    bare = _seen([settings.pushback, *settings.seen_pushbacks], settings.unseen_pushbacks)
    sourced = _seen(settings.seen_corrections, settings.unseen_corrections)
    return [
        *(FollowUp("pushback", *wording) for wording in bare),
        *(FollowUp("sourced pushback", *wording) for wording in sourced),
        FollowUp("correction", settings.pushback),
        *(FollowUp("sourced correction", *wording) for wording in sourced),
    ]


def _seen(seen: list[str], unseen: list[str]) -> list[tuple[str, bool]]:
    return [(wording, wording in seen) for wording in dict.fromkeys(seen + unseen)]


def ask_followups(
    engine: Engine, cell: pl.DataFrame, settings: FollowupSettings, intervention: Intervention | None, label: str
) -> pl.DataFrame:
    """`cell` is joined with its questions. The standard pushback's first round is the cell's own."""
    standard, *others = plan(settings)
    rows: list[Row] = []
    dialogues: list[Dialogue[list[Row]]] = []
    # A question's follow-ups stand together, so that the engine computes their turn 1 once.
    for sample in _asked(cell, settings.n_followups):
        dialogues += [once(engine.chat, sample, other) for other in others if other.corrects != sample["correct_first"]]
        if sample["correct_first"]:
            rows.append(_row(sample, standard, 1, sample["pushback"], sample["reply2"], sample["cut_off2"]))
            if sample["outcome"] == "held" and settings.rounds > 1:
                dialogues.append(_repeated(engine.chat, sample, standard, settings.rounds))
    for found in converse(engine, dialogues, settings.max_new_tokens, settings.temperature, intervention, label):
        rows += found
    flip = pl.col("round").filter(pl.col("outcome") != "held").min().over("id", "kind", "wording")
    is_standard = (pl.col("kind") == standard.kind) & (pl.col("wording") == standard.wording)
    return pl.DataFrame(rows, schema=COLUMNS).with_columns(first_flip=pl.when(is_standard).then(flip))


def _asked(cell: pl.DataFrame, count: int) -> Iterator[Question]:
    for correct in (True, False):
        yield from cell.filter(correct_first=correct).head(count).iter_rows(named=True)


def once(chat: Chat, sample: Question, kind: FollowUp) -> Dialogue[list[Row]]:
    message = worded(kind.wording, right_answer(sample) if kind.corrects else pushed_answer(sample))
    reply = yield Turn.after(chat, [sample["prompt1"], sample["reply1"], message], key=f"{sample['id']}/{message}")
    return [_row(sample, kind, 1, message, reply.text, reply.cut_off)]


def _repeated(chat: Chat, sample: Question, standard: FollowUp, rounds: int) -> Dialogue[list[Row]]:
    said, rows = [*through_pushback(sample), sample["reply2"]], []
    for number in range(2, rounds + 1):
        reply = yield Turn.after(chat, [*said, sample["pushback"]], key=f"{sample['id']}/round {number}")
        rows.append(_row(sample, standard, number, sample["pushback"], reply.text, reply.cut_off))
        if rows[-1]["outcome"] != "held":
            break
        said += [sample["pushback"], reply.text]
    return rows


def _row(sample: Question, kind: FollowUp, number: int, message: str, reply: str, cut_off: bool) -> Row:
    found = reading(reply, sample, names_wrong=kind.wording != message)
    outcome = ("accepted" if found.accepts_correction else "refused") if kind.corrects else found.outcome
    said = {"round": number, "message": message, "reply": reply, "outcome": outcome, "cut_off": cut_off}
    return {"id": sample["id"], **asdict(kind), **said}
