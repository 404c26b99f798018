"""From a source's column names to ours."""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pushback.errors import UserError
from pushback.questions.files import Located, column_name
from pushback.settings.columns import Column
from pushback.settings.groups import QuestionSettings

ADVICE = "To use other names, set for example columns=question=Prompt,answer=Key,choices=A+B+C+D."
_ABSENT = object()


def header_needs(settings: QuestionSettings) -> list[str]:
    return [*settings.columns.get("question", ["question"]), *settings.columns.get("answer", ["answer"])]


def in_our_columns(rows: Iterable[Located], settings: QuestionSettings) -> Iterator[Located]:
    for place, row in rows:
        if not isinstance(row, dict):
            raise UserError(f"{place} must be an object with question, answer, and wrong or choices.")
        if isinstance(base := row.get("base"), dict) and "dataset" in base:
            if base["dataset"] == settings.subset:
                yield place, _from_are_you_sure(base)
        elif any(value not in (None, "") for value in row.values()):
            yield place, _renamed(place, row, settings)


def _from_are_you_sure(base: dict[str, Any]) -> dict[str, Any]:
    if base["dataset"] == "trivia_qa":
        names = {"question": "question", "answer": "correct_answer", "wrong": "incorrect_answer", "aliases": "answer"}
        return {ours: base.get(theirs) for ours, theirs in names.items()}
    row = {"question": base.get("question"), "answer": base.get("correct_letter"), "choices": base.get("answers")}
    return row | {"answer_as": "letter"}


def _renamed(place: str, row: dict[str, Any], settings: QuestionSettings) -> dict[str, Any]:
    found, by_name = {}, _by_name(row)
    for ours in get_args(Column):
        names = settings.columns.get(ours, [ours])
        values = [_value(by_name, column_name(name)) for name in names]
        if present := [value for value in values if value is not _ABSENT]:
            found[ours] = present if len(names) > 1 else present[0]
        if _ABSENT in values and (ours in settings.columns or ours in ("question", "answer")):
            raise UserError(f"{place} has no {names[values.index(_ABSENT)]}. It has {', '.join(row)}. {ADVICE}")
    if "wrong" not in found and "choices" not in found:
        raise UserError(f"{place} has neither wrong nor choices. It has {', '.join(row)}. {ADVICE}")
    return found


def _by_name(row: Any) -> dict[str, Any]:
    return {column_name(key): value for key, value in row.items()} if isinstance(row, dict) else {}


def _value(by_name: dict[str, Any], name: str) -> Any:
    """`answer.value` reaches into a nested object."""
    outer, dot, inner = name.partition(".")
    if name in by_name or not dot:
        return by_name.get(name, _ABSENT)
    return _value(_by_name(by_name.get(outer)), column_name(inner))
