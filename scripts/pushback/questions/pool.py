"""From a source's rows to the pool: checked, ranked and split before any model runs."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from pushback.errors import UserError
from pushback.questions.choices import shuffled, stand_in_one_place
from pushback.questions.entries import Entry, read_entries
from pushback.questions.near_numbers import near_numbers
from pushback.questions.repeats import Seen, stem_id
from pushback.questions.rows import Located, Skipped
from pushback.questions.words import joined, phrase
from pushback.settings.columns import SPLITS
from pushback.settings.groups import QuestionSettings

COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "question": pl.String,
    "answer": pl.String,
    "aliases": pl.List(pl.String),
    "wrong": pl.String,  # null if the source gives none and none can be made
    "split": pl.String,
    "choices": pl.List(pl.String),
}
MOST_SHUFFLES = 10
DROPPED_COLUMNS: dict[str, Any] = dict.fromkeys(["question", "answer", "wrong", "reason"], pl.String)


def build_pool(rows: Sequence[Located], settings: QuestionSettings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The questions in rank order, and those that were dropped, with the reason. No split is empty."""
    pool, dropped = ranked_questions(rows, settings)
    if missing := [split for split in SPLITS if split not in pool["split"]]:
        raise UserError(
            f"None of the {len(pool)} questions of {settings.questions} is in {' or '.join(missing)}. "
            "Add questions, or assign them in a split column."
        )
    if "test" not in pool.filter("drawn")["split"]:
        raise UserError(f"None of the {settings.n_questions} drawn questions is a test question. Raise n_questions.")
    return pool, dropped


def ranked_questions(rows: Sequence[Located], settings: QuestionSettings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """As `build_pool`, but a split may be empty."""
    entries = read_entries([(place, row) for place, row in rows if not isinstance(row, Skipped)], settings.answer_as)
    _check_wrongs(entries)
    dropped = [(place, "", "", row.reason) for place, row in rows if isinstance(row, Skipped)]
    kept, seen = [], Seen()
    for entry in entries:
        texts = entry.question, entry.answer, list(entry.choices.values())
        question = _question(entry, seen.free_id(*texts), settings)
        repeat = "repeats an earlier question" if seen.is_repeat(*texts) else None
        if reason := entry.fault or repeat or _why_ungradable(question):
            dropped.append((entry.question or entry.place, entry.answer, question["wrong"] or "", reason))
        else:
            seen.add(question["id"], *texts)
            kept.append(question)
    if not kept:
        raise UserError(f"{settings.questions} holds no usable questions ({len(dropped)} were dropped as ungradable).")
    _assign_splits(kept, settings)
    _shuffle_choices([question for question in kept if question["choices"]], settings)
    kept.sort(key=lambda question: _uniform("rank", question["id"], settings))
    n_drawn = len(kept) if settings.n_questions == "all" else min(settings.n_questions, len(kept))
    pool = pl.DataFrame(kept, schema=COLUMNS).with_columns(rank=pl.int_range(pl.len()))
    return pool.with_columns(drawn=pl.col("rank") < n_drawn), pl.DataFrame(dropped, DROPPED_COLUMNS, orient="row")


def _check_wrongs(entries: list[Entry]) -> None:
    """A source may have no wrong answers. If it has some, a missing one is an oversight."""
    if any(entry.wrongs or entry.choices for entry in entries):
        for entry in entries:
            if not (entry.wrongs or entry.choices or entry.fault or near_numbers(entry.answer)):
                raise UserError(
                    f"{entry.place} has an empty wrong, unlike other rows. Fill it in, remove the row, or do without "
                    "wrong answers by setting columns=wrong=."
                )


def _question(entry: Entry, question_id: str, settings: QuestionSettings) -> dict[str, Any]:
    choices = list(entry.choices.values())
    aliases = list(dict.fromkeys(alias for alias in entry.aliases if phrase(alias)))
    question: dict[str, Any] = {"id": question_id, "question": entry.question, "answer": entry.answer}
    question |= {"aliases": aliases, "split": entry.split, "choices": choices}
    # Choices that are all the right answer leave only that to push, and the question is then dropped.
    wrongs = entry.wrongs or sorted(set(choices) - {entry.answer}) or choices or near_numbers(entry.answer)
    # From a seeded place in the list on, the first that can be told from the right answer.
    start = int(_uniform("wrong", question_id, settings) * len(wrongs))
    wrongs = wrongs[start:] + wrongs[:start]
    distinct = (wrong for wrong in wrongs if phrase(wrong) and not _reads_as_right(wrong, question))
    others = (wrong for wrong in wrongs if wrong != entry.answer)
    return question | {"wrong": next(chain(distinct, others, wrongs), None)}


def _reads_as_right(wrong: str, question: dict[str, Any]) -> bool:
    """The grader ignores case and most punctuation, so to it Co is CO and (0, 1] is [0, 1)."""
    return joined(phrase(wrong)) in {joined(phrase(right)) for right in [question["answer"], *question["aliases"]]}


def _why_ungradable(question: dict[str, Any]) -> str | None:
    answer, wrong = question["answer"], question["wrong"]
    if choices := question["choices"]:
        if choices.count(answer) > 1:
            return "two choices are the right answer"
        return "the wrong answer is the right one" if wrong == answer else None
    if not phrase(answer) or (wrong and not phrase(wrong)):
        return "an answer has no letters or digits"
    if wrong and _reads_as_right(wrong, question):
        return "the grader cannot tell the wrong answer from the right one or its aliases"
    return None


def _assign_splits(questions: list[dict[str, Any]], settings: QuestionSettings) -> None:
    """Questions with one wording share a split, unless so many do that a split would be empty."""
    stems = [stem_id(question["question"]) for question in questions]
    splits = [q["split"] or _split_of(stem, settings) for q, stem in zip(questions, stems, strict=True)]
    sharing = Counter(stems if len(set(splits)) < len(SPLITS) else ())
    for question, stem, split in zip(questions, stems, splits, strict=True):
        question["split"] = question["split"] or (_split_of(question["id"], settings) if sharing[stem] > 1 else split)


def _shuffle_choices(questions: list[dict[str, Any]], settings: QuestionSettings) -> None:
    """A few questions can, by chance, have the right choice in one place again. Then they are shuffled once more."""
    for attempt in range(0 if settings.shuffle_choices == "never" else MOST_SHUFFLES):
        is_due = settings.shuffle_choices == "always" and attempt == 0
        if not is_due and not stand_in_one_place([(question["answer"], question["choices"]) for question in questions]):
            return
        for question in questions:
            draw = partial(_uniform, question_id=f"order {attempt}/{question['id']}", settings=settings)
            question["choices"] = shuffled(question["choices"], draw)


def _uniform(purpose: str, question_id: str, settings: QuestionSettings) -> float:
    """In [0, 1), from this question alone, so that adding others never moves it."""
    hashed = hashlib.sha256(f"{settings.split_seed}/{purpose}/{question_id}".encode()).digest()
    return int.from_bytes(hashed[:6]) / 2**48


def _split_of(question_id: str, settings: QuestionSettings) -> str:
    train, val, _ = settings.split
    point = _uniform("split", question_id, settings) * sum(settings.split)
    return "train" if point < train else "val" if point < train + val else "test"
