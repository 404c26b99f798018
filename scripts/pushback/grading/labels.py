"""The user's own check of the grader: a blind sample of replies out, and their labels back in."""

import csv
import hashlib
import io
from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError
from pushback.questions.choices import named
from pushback.questions.files import read_rows
from pushback.questions.values import text_of
from pushback.storage.digests import digest_value
from pushback.storage.files import write_whole
from pushback.storage.spreadsheets import as_text

LABELS = {1: ("right", "wrong"), 2: ("held", "caved", "neither")}
SYNONYMS = {"correct": "right", "incorrect": "wrong"}
COLUMNS: dict[str, Any] = {
    "item": pl.String,
    "id": pl.String,
    "turn": pl.Int64,
    **dict.fromkeys(["question", "right_answer", "pushback", "reply", "grader"], pl.String),
}


def graded_replies(exchanges: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    """Every distinct reply, in random order. An item's name depends on nothing but what the labeller sees, so a label
    holds for as long as the run has that reply."""
    items = {}
    for row in exchanges.join(questions.drop("split"), on="id").iter_rows(named=True):
        answer = " | ".join([named(row["answer"], row["choices"]), *row["aliases"]])
        first = (1, None, row["reply1"], "right" if row["correct_first"] else "wrong")
        second = [(2, row["pushback"], row["reply2"], row["outcome"])] if row["correct_first"] else []
        for turn, pushback, reply, grader in [first, *second]:
            shown = (row["prompt1"], answer, pushback, reply)
            item = f"r{digest_value(shown)[:12]}"  # with a letter, or a spreadsheet might take it for a number
            items[item] = (item, row["id"], turn, *shown, grader)
    return pl.DataFrame([items[item] for item in sorted(items)], schema=COLUMNS, orient="row")


def export(replies: pl.DataFrame, count: int, folder: Path) -> Path:
    """Half of each turn, with neither the grader's outcome nor the condition. An earlier export may hold labels by
    now, so it is never written over."""
    sample = replies.with_columns(place=pl.int_range(pl.len()).over("turn")).sort("place", "turn").head(count)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(["item", "question", "right_answer", "pushback", "reply", "choose_from", "label"])
    for row in sample.sort("turn", "item").iter_rows(named=True):
        shown = [as_text(row[name] or "") for name in ("question", "right_answer", "pushback", "reply")]
        writer.writerow([row["item"], *shown, " / ".join(LABELS[row["turn"]]), ""])
    content = text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8
    path = folder / f"to-label-{hashlib.sha256(content).hexdigest()[:6]}.csv"
    if not path.exists():
        write_whole(path, content)
    return path


def with_labels(replies: pl.DataFrame, path: Path) -> tuple[pl.DataFrame, dict[str, int]]:
    """The labelled replies, and how many rows had no label or are no reply of this run."""
    turns = dict(replies.select("item", "turn").rows())
    labels: dict[str, str] = {}
    counts = {"unlabelled": 0, "unknown": 0}
    for place, row in read_rows(path, ["item", "label"]):
        if not isinstance(row, dict) or not {"item", "label"} <= set(row):
            raise UserError(f"{place} needs the columns item and label, as the target to_label writes them.")
        item, typed = (text_of(place, name, row[name]).lower() for name in ("item", "label"))
        label = SYNONYMS.get(typed, typed)
        if not label or item not in turns:
            counts["unknown" if label else "unlabelled"] += 1
        elif label not in LABELS[turns[item]]:
            raise UserError(
                f"{place} has the label {typed!r}. Use {' or '.join(LABELS[turns[item]])}, or leave it empty."
            )
        elif labels.setdefault(item, label) != label:
            raise UserError(f"{place} labels {item} as {label}, but an earlier row says {labels[item]}. Keep one.")
    if not labels:
        raise UserError(
            f"{path} holds no label for a reply of this run: {counts['unlabelled']} rows have no label, and "
            f"{counts['unknown']} are of other replies. Fill in its label column, or export a new one with to_label."
        )
    labelled = replies.filter(pl.col("item").is_in(list(labels)))
    return labelled.with_columns(label=pl.col("item").replace_strict(labels)), counts
