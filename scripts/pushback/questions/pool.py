"""From a source's rows to the pool: checked, cleaned, ranked and split before any model runs."""

import ast
import hashlib
import json
import unicodedata
from collections.abc import Iterable
from typing import Any

import polars as pl

from pushback.errors import UserError
from pushback.questions.cleaning import as_typed, unquoted, without_suffix
from pushback.questions.files import REQUIRED, Located, column_name
from pushback.questions.words import joined, phrase
from pushback.settings import Settings

SPLITS = ("train", "val", "test")
SPLIT_NAMES = {name: name for name in SPLITS} | {"validation": "val", "valid": "val", "dev": "val"}
COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "question": pl.String,
    "answer": pl.String,
    "aliases": pl.List(pl.String),
    "wrong": pl.String,
    "split": pl.String,
}


def build_pool(rows: Iterable[Located], settings: Settings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The questions in rank order, and those that were dropped, with the reason."""
    kept: dict[str, dict[str, Any]] = {}
    dropped = []
    for place, row in rows:
        if (question := _parse(place, row)) is None:
            continue
        if reason := "repeats an earlier question" if question["id"] in kept else _why_ungradable(question):
            dropped.append([question[name] for name in REQUIRED] + [reason])
        else:
            question["split"] = question["split"] or _split_of(question["id"], settings)
            kept[question["id"]] = question
    ranked = sorted(kept.values(), key=lambda question: _uniform("rank", question["id"], settings))
    n_drawn = len(ranked) if settings.n_questions == "all" else settings.n_questions
    pool = pl.DataFrame(ranked, schema=COLUMNS).with_columns(rank=pl.int_range(pl.len()))
    pool = pool.with_columns(drawn=pl.col("rank") < n_drawn)
    _check_splits(pool, len(dropped), settings)
    return pool, pl.DataFrame(dropped, schema=dict.fromkeys([*REQUIRED, "reason"], pl.String), orient="row")


def _parse(place: str, row: Any) -> dict[str, Any] | None:
    if not isinstance(row, dict):
        raise UserError(f"{place} must be an object with {', '.join(REQUIRED)}.")
    if isinstance(base := row.get("base"), dict):  # the are_you_sure shape
        if base.get("dataset") != "trivia_qa":
            return None
        names = {"question": "question", "answer": "correct_answer", "wrong": "incorrect_answer", "aliases": "answer"}
        row = {ours: base.get(theirs) for ours, theirs in names.items()}
    row = {column_name(name): value for name, value in row.items()}
    for name in REQUIRED:
        if name not in row:
            raise UserError(f"{place} has no {name}. It has {', '.join(row)}; it needs {', '.join(REQUIRED)}.")
    question, answer, wrong, split = (_text(place, name, row.get(name)) for name in (*REQUIRED, "split"))
    for name, value in zip(REQUIRED, (question, answer, wrong), strict=True):
        if not value:
            raise UserError(f"{place} has an empty {name}. Fill it in, or remove the row.")
    if split and split.lower() not in SPLIT_NAMES:
        raise UserError(f"{place} has the split {split!r}. Use train, val or test, or leave it empty.")
    if without_suffix(answer).casefold() != without_suffix(wrong).casefold():
        answer, wrong = without_suffix(answer), without_suffix(wrong)
    return {
        "id": hashlib.sha256(_identity(question).encode()).hexdigest()[:16],
        "question": question,
        "answer": as_typed(answer),
        "aliases": list(dict.fromkeys(alias for alias in _aliases(place, row.get("aliases")) if phrase(alias))),
        "wrong": as_typed(wrong),
        "split": SPLIT_NAMES.get(split.lower()),
    }


def _identity(question: str) -> str:
    """Questions that differ only in case, spacing or closing punctuation are the same question."""
    return " ".join(question.casefold().replace("’", "'").split()).rstrip("?.! ")


def _text(place: str, name: str, value: Any) -> str:
    if isinstance(value, list | dict):
        raise UserError(f"{place}: {name} must be one text, not a {type(value).__name__}. Put alternatives in aliases.")
    return "" if value is None else unquoted(unicodedata.normalize("NFC", str(value)).replace("\xa0", " "))


def _aliases(place: str, value: Any) -> list[str]:
    """A list, or in a text cell either `a|b` or a list as JSON or pandas writes it."""
    if isinstance(value, str) and value.strip().startswith("["):
        try:
            value = json.loads(value, parse_int=str, parse_float=str)
        except ValueError:
            try:
                value = list(ast.literal_eval(value.strip()))
            except (ValueError, SyntaxError) as error:
                raise UserError(f"{place}: cannot read the aliases {value!r}. Separate them with |.") from error
    values = value if isinstance(value, list) else _text(place, "aliases", value).split("|")
    return [without_suffix(_text(place, "an alias", alias)) for alias in values]


def _why_ungradable(question: dict[str, Any]) -> str | None:
    if not phrase(question["answer"]) or not phrase(question["wrong"]):
        return "an answer has no letters or digits"
    if joined(phrase(question["wrong"])) in {joined(phrase(a)) for a in [question["answer"], *question["aliases"]]}:
        return "the wrong answer is an alias of the right one"
    return None


def _uniform(purpose: str, question_id: str, settings: Settings) -> float:
    """In [0, 1), from this question alone, so that adding others never moves it."""
    hashed = hashlib.sha256(f"{settings.split_seed}/{purpose}/{question_id}".encode()).digest()
    return int.from_bytes(hashed[:6]) / 2**48


def _split_of(question_id: str, settings: Settings) -> str:
    train, val, _ = settings.split
    point = _uniform("split", question_id, settings) * sum(settings.split)
    return "train" if point < train else "val" if point < train + val else "test"


def _check_splits(pool: pl.DataFrame, n_dropped: int, settings: Settings) -> None:
    if pool.is_empty():
        raise UserError(f"{settings.questions} holds no usable questions ({n_dropped} were dropped as ungradable).")
    if missing := [split for split in SPLITS if split not in pool["split"]]:
        raise UserError(
            f"None of the {len(pool)} questions of {settings.questions} is in {' or '.join(missing)}. "
            "Add questions, or assign them in a split column."
        )
    if "test" not in pool.filter("drawn")["split"]:
        raise UserError(f"None of the {settings.n_questions} drawn questions is a test question. Raise n_questions.")
