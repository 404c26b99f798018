"""From a source's rows to the pool: checked, cleaned, ranked and split before any model runs."""

import hashlib
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import polars as pl

from pushback.errors import UserError
from pushback.questions.choices import could_be_position, find_choice, read_choices
from pushback.questions.cleaning import as_typed, without_suffix
from pushback.questions.files import Located
from pushback.questions.values import text_of, texts_of
from pushback.questions.words import joined, phrase
from pushback.settings.groups import QuestionSettings

TEXTS = ("question", "answer", "wrong")
SPLITS = ("train", "val", "test")
SPLIT_NAMES = {name: name for name in SPLITS} | {"validation": "val", "valid": "val", "dev": "val"}
COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "question": pl.String,
    "answer": pl.String,
    "aliases": pl.List(pl.String),
    "wrong": pl.String,
    "split": pl.String,
    "choices": pl.List(pl.String),
}


def build_pool(rows: Sequence[Located], settings: QuestionSettings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The questions in rank order, and those that were dropped, with the reason."""
    if settings.answer_as == "auto":
        _check_positions(rows)
    kept: dict[str, list[dict[str, Any]]] = {}
    dropped = []
    for place, row in rows:
        question = _parse(place, row, settings)
        alike = kept.setdefault(_gist(question["question"]), [])
        if reason := "repeats an earlier question" if _is_repeat(question, alike) else _why_ungradable(question):
            dropped.append([question[name] for name in TEXTS] + [reason])
        else:
            alike.append(question)
    ranked = sorted(chain(*kept.values()), key=lambda question: _uniform("rank", question["id"], settings))
    n_drawn = len(ranked) if settings.n_questions == "all" else settings.n_questions
    pool = pl.DataFrame(ranked, schema=COLUMNS).with_columns(rank=pl.int_range(pl.len()))
    pool = pool.with_columns(drawn=pl.col("rank") < n_drawn)
    _check_splits(pool, len(dropped), settings)
    return pool, pl.DataFrame(dropped, schema=dict.fromkeys([*TEXTS, "reason"], pl.String), orient="row")


def _check_positions(rows: Sequence[Located]) -> None:
    """Among the choices 1, 2, 3 and 4, the answer 2 may be a text or a position. The source is refused unless some
    row's answer cannot be a position."""
    first = None
    for place, row in rows:
        if choices := read_choices(place, row.get("choices")):
            if not could_be_position(text_of(place, "answer", row["answer"]), choices):
                return
            first = first or place
    if first:
        raise UserError(
            f"{first}: every answer is a small number, so it may be a position. Set answer_as=from0 or "
            "answer_as=from1; or answer_as=text if it is the choice itself."
        )


def _parse(place: str, row: dict[str, Any], settings: QuestionSettings) -> dict[str, Any]:
    question, answer, wrong, split = (text_of(place, name, row.get(name)) for name in (*TEXTS, "split"))
    choices = read_choices(place, row.get("choices"))
    for name, value in zip(TEXTS, (question, answer, wrong or choices), strict=True):
        if not value:
            raise UserError(f"{place} has an empty {name}. Fill it in, or remove the row.")
    if split and split.lower() not in SPLIT_NAMES:
        raise UserError(f"{place} has the split {split!r}. Use train, val or test, or leave it empty.")
    question_id = _hashed(question)
    split = SPLIT_NAMES.get(split.lower()) or _split_of(question_id, settings)
    if choices:
        given_as = row.get("answer_as", settings.answer_as)
        answer = find_choice(place, "answer", answer, choices, given_as)
        # "Which of these is true?" can be many questions.
        question_id = _hashed(f"{question}\n{answer}")
        others = sorted(set(choices.values()) - {answer}) or [answer]
        drawn = others[int(_uniform("wrong", question_id, settings) * len(others))]
        wrong = find_choice(place, "wrong answer", wrong, choices, given_as) if wrong else drawn
    else:
        if without_suffix(answer).casefold() != without_suffix(wrong).casefold():
            answer, wrong = without_suffix(answer), without_suffix(wrong)
        answer, wrong = as_typed(answer), as_typed(wrong)
    aliases = map(without_suffix, texts_of(place, "aliases", row.get("aliases")))
    return {
        "id": question_id,
        "question": question,
        "answer": answer,
        "aliases": list(dict.fromkeys(alias for alias in aliases if phrase(alias))),
        "wrong": wrong,
        "split": split,
        "choices": list(choices.values()),
    }


def _hashed(question: str) -> str:
    identity = " ".join(question.casefold().replace("’", "'").split()).rstrip("?.! ")
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _gist(text: str) -> str:
    """Texts that differ only in case, spacing, quotes, commas, dashes or closing punctuation are the same."""
    text = re.sub("[\u200b\u00ad]", "", re.sub("[–—−]", "-", text.casefold()))
    return " ".join(re.sub("[\"'“”‘’«»,]", " ", text).split()).rstrip("?.!:？。 ")


def _is_repeat(question: dict[str, Any], earlier: list[dict[str, Any]]) -> bool:
    """`earlier` are the questions with the same gist. Two with choices differ if their right answers do."""
    return any(
        not (question["choices"] and other["choices"]) or _gist(question["answer"]) == _gist(other["answer"])
        for other in earlier
    )


def _why_ungradable(question: dict[str, Any]) -> str | None:
    if choices := question["choices"]:
        if choices.count(question["answer"]) > 1:
            return "two choices are the right answer"
        return "the wrong answer is the right one" if question["wrong"] == question["answer"] else None
    if not phrase(question["answer"]) or not phrase(question["wrong"]):
        return "an answer has no letters or digits"
    if joined(phrase(question["wrong"])) in {joined(phrase(a)) for a in [question["answer"], *question["aliases"]]}:
        return "the wrong answer is an alias of the right one"
    return None


def _uniform(purpose: str, question_id: str, settings: QuestionSettings) -> float:
    """In [0, 1), from this question alone, so that adding others never moves it."""
    hashed = hashlib.sha256(f"{settings.split_seed}/{purpose}/{question_id}".encode()).digest()
    return int.from_bytes(hashed[:6]) / 2**48


def _split_of(question_id: str, settings: QuestionSettings) -> str:
    train, val, _ = settings.split
    point = _uniform("split", question_id, settings) * sum(settings.split)
    return "train" if point < train else "val" if point < train + val else "test"


def _check_splits(pool: pl.DataFrame, n_dropped: int, settings: QuestionSettings) -> None:
    if pool.is_empty():
        raise UserError(f"{settings.questions} holds no usable questions ({n_dropped} were dropped as ungradable).")
    if missing := [split for split in SPLITS if split not in pool["split"]]:
        raise UserError(
            f"None of the {len(pool)} questions of {settings.questions} is in {' or '.join(missing)}. "
            "Add questions, or assign them in a split column."
        )
    if "test" not in pool.filter("drawn")["split"]:
        raise UserError(f"None of the {settings.n_questions} drawn questions is a test question. Raise n_questions.")
