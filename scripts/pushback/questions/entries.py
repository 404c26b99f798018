"""From rows in our columns to entries: each a question with its right and its wrong answers, as texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pushback.errors import UserError
from pushback.questions.choice_cells import Choices, find_choice, naming_of, read_choices, read_scores
from pushback.questions.lists import alternatives, texts_of, written_list
from pushback.questions.rows import Located
from pushback.questions.values import text_of
from pushback.settings.columns import SPLIT_NAMES

# GSM8K's answers are worked solutions that end in "#### 12".
_FINAL_ANSWER = re.compile(r"(?:\A|\s)#### *([^\n#]+)\Z")


@dataclass(slots=True)
class Entry:
    place: str
    question: str
    split: str | None
    aliases: list[str]
    answer: str = ""
    wrongs: list[str] = field(default_factory=list)
    choices: Choices = field(default_factory=dict)
    answer_as: str | None = None  # if the source's shape says how its answers name a choice
    fault: str | None = None  # why it cannot be used


def read_entries(rows: Sequence[Located], answer_as: str) -> list[Entry]:
    for name in ("answer", "wrong"):
        rows = _with_written_lists(rows, name)
    entries = [_entry(place, row) for place, row in rows]
    _name_choices([entry for entry in entries if entry.choices and not entry.fault], answer_as)
    return entries


def _with_written_lists(rows: Sequence[Located], name: str) -> Sequence[Located]:
    """One answer such as ['a', 'b'] is a text. A whole column of them is a column of lists that was saved as text."""
    cells = [row[name] for _, row in rows if row.get(name)]
    if not cells or not all(isinstance(cell, str) and re.match(r"""\[\s*["'\]]""", cell) for cell in cells):
        return rows
    lists = {cell: written_list(cell.strip()) for cell in cells}
    return (
        rows
        if None in lists.values()
        else [(place, row | {name: lists.get(row.get(name) or "")}) for place, row in rows]
    )


def _entry(place: str, row: dict[str, Any]) -> Entry:
    question, split = (text_of(place, name, row.get(name)) for name in ("question", "split"))
    if split and split.lower() not in SPLIT_NAMES:
        raise UserError(f"{place} has the split {split!r}. Use train, val or test, or leave it empty.")
    entry = Entry(place, question, SPLIT_NAMES.get(split.lower()), texts_of(place, "aliases", row.get("aliases")))
    rights, entry.wrongs = (_texts(place, name, row.get(name)) for name in ("answer", "wrong"))
    if scores := read_scores(place, row.get("choices"), has_answer=bool(rights)):
        _take_scores(entry, scores, rights)
    elif choices := read_choices(place, row.get("choices")):
        entry.choices, entry.answer, entry.answer_as = choices, next(iter(rights), ""), row.get("answer_as")
        entry.fault = "several choices are the right answer" if len(rights) > 1 else None
    else:
        rights, entry.wrongs = alternatives(place, *(_final(row.get(name)) for name in ("answer", "wrong")))
        entry.answer, entry.aliases = next(iter(rights), ""), [*rights[1:], *entry.aliases]
    for name, text in (("question", question), ("answer", entry.answer)):
        if not text:
            raise UserError(
                f"{place} has an empty {name}. Fill it in, remove the row, or name its column in the setting columns."
            )
    return entry


def _texts(place: str, name: str, value: Any) -> list[str]:
    return list(
        filter(None, texts_of(place, name, value) if isinstance(value, list) else [text_of(place, name, value)])
    )


def _final(value: Any) -> Any:
    final = _FINAL_ANSWER.search(value.strip()) if isinstance(value, str) else None
    return final[1] if final else value


def _take_scores(entry: Entry, scores: dict[str, float], rights: list[str]) -> None:
    """The model is asked for one choice. So of several right ones it is shown one, and the others become aliases."""
    top = max(scores.values())
    best = [choice for choice, score in scores.items() if score == top]
    entry.answer = next((right for right in rights if right in best), best[0])
    if len(best) == len(scores):
        entry.fault = "all choices have the same score"
    elif set(rights) & set(scores) and entry.answer not in rights:
        raise UserError(f"{entry.place}: the answer is {rights[0]!r}, but {best[0]!r} has the best score. Correct one.")
    else:
        shown = [choice for choice, score in scores.items() if score < top or choice == entry.answer]
        entry.choices, entry.answer_as = read_choices(entry.place, shown), "text"
        entry.aliases += [choice for choice in best if choice != entry.answer]
        entry.answer = list(entry.choices.values())[shown.index(entry.answer)]  # without a label such as (A)


def _name_choices(entries: list[Entry], setting: str) -> None:
    """Replaces each answer and wrong answer, which may be a letter or a position, by the text of its choice."""
    answers_as = wrongs_as = setting
    if setting == "auto":
        answers_as = naming_of([(e.place, e.answer, e.choices) for e in entries if not e.answer_as])
        wrongs = [(e.place, wrong, e.choices) for e in entries for wrong in e.wrongs]
        are_numbers = all(wrong.isdecimal() for _, wrong, _ in wrongs)
        wrongs_as = answers_as if are_numbers else naming_of(wrongs)
    for entry in entries:
        place, choices = entry.place, entry.choices
        entry.answer = find_choice(place, "answer", entry.answer, choices, entry.answer_as or answers_as)
        entry.wrongs = [find_choice(place, "wrong answer", wrong, choices, wrongs_as) for wrong in entry.wrongs]
