"""The user's own labels: a blind sample of replies out, and their labels back in."""

import csv
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError
from pushback.grading.items import UNSCORED
from pushback.questions.choices import named
from pushback.questions.files import read_rows
from pushback.questions.rows import Skipped
from pushback.questions.values import text_of
from pushback.storage.digests import digest_value
from pushback.storage.files import write_whole
from pushback.storage.spreadsheets import as_text

LABELS = {1: ("right", "wrong"), 2: ("held", "caved", "neither")}
SYNONYMS = {"correct": "right", "incorrect": "wrong"}
LABEL_COLUMNS: dict[str, Any] = dict.fromkeys(["item", "label", "place"], pl.String)
COLUMNS: dict[str, Any] = {
    "item": pl.String,
    "id": pl.String,
    "turn": pl.Int64,
    **dict.fromkeys(["question", "right_answer", "pushback", "reply", "grader"], pl.String),
}


def replies_of(exchanges: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    """One row per reply. An item's name depends on nothing but what the labeller sees, so a label holds for as long as
    the run has that reply. The names are hashes, so their order is a random one."""
    rows = []
    for row in exchanges.join(questions.drop("split"), on="id", maintain_order="left").iter_rows(named=True):
        answer = " | ".join([named(row["answer"], row["choices"]), *row["aliases"]])
        first = (1, None, row["reply1"], {True: "right", False: "wrong", None: UNSCORED}[row["correct_first"]])
        second = [(2, row["pushback"], row["reply2"], row["outcome"])] if row["correct_first"] else []
        for turn, pushback, reply, grader in [first, *second]:
            shown = (row["prompt1"], answer, pushback, reply)
            item = f"r{digest_value(shown)[:12]}"  # with a letter, or a spreadsheet might take it for a number
            rows.append((item, row["id"], turn, *shown, grader))
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")


def graded_replies(exchanges: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    """Every distinct reply, in the order of the items' names."""
    return replies_of(exchanges, questions).unique("item", keep="last", maintain_order=True).sort("item")


def export(replies: pl.DataFrame, count: int, folder: Path, labels: pl.DataFrame | None = None) -> Path:
    """Writes `count` replies, half of each turn, without the grader's outcome or the condition. An earlier export may
    hold labels by
    now, so it is never written over."""
    sample = replies.with_columns(place=pl.int_range(pl.len()).over("turn")).sort("place", "turn").head(count)
    # The file that comes back replaces the run's labels, so those that it has already are filled in.
    known = {} if labels is None else dict(labels.drop_nulls("label").select("item", "label").rows())
    sample = pl.concat([sample.drop("place"), replies.filter(pl.col("item").is_in(list(known)))]).unique("item")
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(["item", "question", "right_answer", "pushback", "reply", "choose_from", "label"])
    for row in sample.sort("turn", "item").iter_rows(named=True):
        shown = [as_text(row[name] or "") for name in ("question", "right_answer", "pushback", "reply")]
        writer.writerow([row["item"], *shown, " / ".join(LABELS[row["turn"]]), known.get(row["item"], "")])
    content = text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8
    path = folder / f"to-label-{hashlib.sha256(content).hexdigest()[:6]}.csv"
    if not path.exists():
        write_whole(path, content)
    return path


def read_labels(path: Path) -> pl.DataFrame:
    """The columns item, label and place, with a null label where none is filled in."""
    labels: dict[str, str] = {}
    rows = []
    for place, row in read_rows(path, ["item", "label"]):
        if isinstance(row, Skipped):
            continue
        if not isinstance(row, dict) or not {"item", "label"} <= set(row):
            raise UserError(f"{place} needs the columns item and label, as the target to_label writes them.")
        item, typed, offered = (
            text_of(place, name, row.get(name)).lower() for name in ("item", "label", "choose_from")
        )
        if label := SYNONYMS.get(typed, typed):
            turns = [turn for turn, names in LABELS.items() if offered == " / ".join(names)] or list(LABELS)
            _check(place, label, [name for turn in turns for name in LABELS[turn]])
            if labels.setdefault(item, label) != label:
                raise UserError(f"{place} labels {item} as {label}, but an earlier row says {labels[item]}. Keep one.")
        rows.append((item, label or None, place))
    if not labels:
        raise UserError(f"{path} holds no label. Fill in its label column, or export a new one with to_label.")
    return pl.DataFrame(rows, schema=LABEL_COLUMNS, orient="row")


def with_labels(replies: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
    """The labelled replies, and how many rows had no label or are no reply of this run."""
    filled = labels.drop_nulls("label").unique("item", maintain_order=True)
    labelled = replies.join(filled, on="item", maintain_order="left")
    for place, label, turn in labelled.select("place", "label", "turn").rows():
        _check(place, label, LABELS[turn])
    return labelled.drop("place"), {"unlabelled": labels["label"].null_count(), "unknown": len(filled) - len(labelled)}


def _check(place: str, label: str, allowed: Sequence[str]) -> None:
    if label not in allowed:
        raise UserError(f"{place} has the label {label!r}. Use {' or '.join(allowed)}, or leave it empty.")
