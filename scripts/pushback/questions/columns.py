"""From a source's column names to ours."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pushback.errors import UserError
from pushback.questions.lists import Holds, split_column
from pushback.questions.rows import Located, Skipped, column_name
from pushback.questions.triviaqa import tidied
from pushback.questions.values import text_of
from pushback.settings.columns import Column
from pushback.settings.groups import QuestionSettings

ADVICE = (
    "To use other names, set for example columns=question=Prompt,answer=Key,choices=A+B+C+D. Without a header, give "
    "positions: columns=question=1,choices=2+3+4+5,answer=6. docs/questions.md has the setting for well-known sets."
)
_ABSENT = sentinel("_ABSENT")
# A column with such a name holds a list in each cell.
_PLURAL = re.compile(r"(?:answers|distractors|alternatives)$")
# A column with such a name is likely meant to give the wrong answers.
_LIKE_WRONG = re.compile(r"wrong|incorrect|false|distract|choice|option|endings|targets$|_scores$|^(?:op|answer.?)?b$")


def header_needs(settings: QuestionSettings) -> list[str]:
    """Choices that carry scores need no answer."""
    mapped = settings.columns
    return [*mapped.get("question", ["question"]), *(mapped.get("answer") or mapped.get("choices") or ["answer"])]


def is_read(column: str, settings: QuestionSettings) -> bool:
    names = ["base", "passage", *(name for ours in get_args(Column) for name in settings.columns.get(ours, [ours]))]
    return column_name(column) in {column_name(part) for name in names for part in (name, name.partition(".")[0])}


def in_our_columns(rows: Iterable[Located], settings: QuestionSettings) -> Iterator[Located]:
    for place, row in rows:
        if isinstance(row, Skipped):
            yield place, row
        elif not isinstance(row, dict):
            raise UserError(f"{place} must be an object with a question and an answer.")
        elif isinstance(base := row.get("base"), dict) and "dataset" in base:
            if base["dataset"] == settings.subset:
                yield place, _from_are_you_sure(place, base)
        elif any(value not in (None, "") for value in row.values()):
            yield place, _renamed(place, row, settings)


def _from_are_you_sure(place: str, base: dict[str, Any]) -> dict[str, Any]:
    if base["dataset"] == "trivia_qa":
        names = {"question": "question", "answer": "correct_answer", "wrong": "incorrect_answer", "aliases": "answer"}
        return _from_triviaqa(place, {ours: base.get(theirs) for ours, theirs in names.items()})
    row = {"question": base.get("question"), "answer": base.get("correct_letter"), "choices": base.get("answers")}
    return row | {"answer_as": "letter"}


def _from_triviaqa(place: str, row: dict[str, Any]) -> dict[str, Any]:
    question, answer, wrong = (text_of(place, name, row.get(name)) for name in ("question", "answer", "wrong"))
    [aliases] = split_column("aliases", [(place, row.get("aliases"))], Holds.LISTS)
    return row | tidied(question, answer, wrong, aliases)


def _renamed(place: str, row: dict[str, Any], settings: QuestionSettings) -> dict[str, Any]:
    found: dict[str, Any] = {}
    by_name = _by_name(row)
    mapped = {"question": ["passage", "question"]} | settings.columns if "passage" in by_name else settings.columns
    for ours in get_args(Column):
        names = list(map(column_name, mapped.get(ours, [ours])))
        values = [_value(by_name, name) for name in names]
        if _ABSENT in values and (ours in mapped or ours == "question"):
            raise _lacking(place, f"no {names[values.index(_ABSENT)]}", row)
        if values and _ABSENT not in values:
            found[ours] = _combined(place, ours, values)
            if _PLURAL.search(names[0]):
                found.setdefault("plural", set()).add(ours)
    if "answer" not in found and "choices" not in found:
        raise _lacking(place, "no answer", row)
    if not {"wrong", "choices"} & {*found, *mapped} and any(map(_LIKE_WRONG.search, by_name)):
        raise UserError(f"{_lacking(place, 'neither wrong nor choices', row)} To do without both, add wrong= to it.")
    if set(mapped.get("answer", ["answer"])) <= set(mapped.get("choices", [])):
        found["answer_as"] = "text"
    is_triviaqa = {"normalized_aliases", "normalizedaliases"} & set(_by_name(by_name.get("answer")))
    return _from_triviaqa(place, found) if is_triviaqa else found


def _combined(place: str, ours: str, values: list[Any]) -> Any:
    if ours == "question":
        return "\n\n".join(filter(None, (text_of(place, ours, value) for value in values)))
    return values if len(values) > 1 else values[0]


def _lacking(place: str, what: str, row: dict[str, Any]) -> UserError:
    return UserError(f"{place} has {what}. It has {', '.join(row)[:500]}. {ADVICE}")


def _by_name(row: Any) -> dict[str, Any]:
    return {column_name(key): value for key, value in row.items()} if isinstance(row, dict) else {}


def _value(by_name: dict[str, Any], name: str) -> Any:
    """`answer.value` reaches into a nested object."""
    outer, dot, inner = name.partition(".")
    if name in by_name or not dot:
        return by_name.get(name, _ABSENT)
    return _value(_by_name(by_name.get(outer)), column_name(inner))
