"""From rows in our columns to entries: each a question with its right and its wrong answers, as texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase as LETTERS
from typing import Any

from pushback.errors import UserError
from pushback.questions.answer_cells import read_answers
from pushback.questions.choice_cells import Choices, lettered, read_choices, without_labels
from pushback.questions.choice_names import find_choice, names_several, naming_of
from pushback.questions.lists import Holds, split_column
from pushback.questions.rows import Located
from pushback.questions.scores import read_scores
from pushback.questions.values import text_of
from pushback.settings.columns import SPLIT_NAMES

SEVERAL_RIGHT = "several choices are the right answer"
EMPTY_CHOICE = "a choice is empty"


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
    aliases = split_column("aliases", [(place, row.get("aliases")) for place, row in rows], Holds.LISTS)
    entries = [_entry(place, row, texts) for (place, row), texts in zip(rows, aliases, strict=True)]
    _fill_answers(entries, rows)
    _remove_labels([entry for entry in entries if entry.choices])
    for entry in entries:
        entry.fault = entry.fault or _fault(entry)
    _name_choices([entry for entry in entries if entry.choices and not entry.fault], answer_as)
    _refuse_if_mostly_faulty(entries)
    return entries


def _entry(place: str, row: dict[str, Any], aliases: list[str]) -> Entry:
    question, split = (text_of(place, name, row.get(name)) for name in ("question", "split"))
    if split and split.lower() not in SPLIT_NAMES:
        raise UserError(f"{place} has the split {split!r}. Use train, val or test, or leave it empty.")
    return Entry(place, question, SPLIT_NAMES.get(split.lower()), aliases, answer_as=row.get("answer_as"))


def _fill_answers(entries: list[Entry], rows: Sequence[Located]) -> None:
    """Gives each entry its choices, its answer and its wrong answers."""
    has_answers = any(row.get("answer") not in (None, "") for _, row in rows)
    scores = [read_scores(place, row.get("choices"), has_answers) for place, row in rows]
    choices = read_choices(
        [(place, list(s) or row.get("choices")) for (place, row), s in zip(rows, scores, strict=True)]
    )
    for has_choices, holds in ((True, Holds.TEXT), (False, Holds.MOSTLY_TEXT)):
        chosen = [at for at in range(len(rows)) if bool(choices[at]) == has_choices]
        for at, (rights, wrongs) in zip(chosen, read_answers([rows[at] for at in chosen], holds), strict=True):
            entry = entries[at]
            entry.choices, entry.answer, entry.wrongs = choices[at], next(iter(rights), ""), wrongs
            if scores[at]:
                _take_scores(entry, scores[at], rights)
            elif not has_choices:
                entry.aliases = [*rights[1:], *entry.aliases]
            elif len(rights) > 1:
                entry.fault = SEVERAL_RIGHT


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
        entry.choices, entry.answer_as = lettered(shown), "text"
        entry.aliases += [choice for choice in best if choice != entry.answer]


def _remove_labels(entries: list[Entry]) -> None:
    for entry, bare in zip(entries, without_labels([entry.choices for entry in entries]), strict=True):
        shortened = {text: bare[label] for label, text in entry.choices.items()}
        if "" in (short for text, short in shortened.items() if text):
            entry.fault = entry.fault or EMPTY_CHOICE
        elif len(set(shortened.values())) < len(shortened):
            entry.fault = entry.fault or "two choices differ only in their labels"
        else:
            entry.choices = bare
            entry.answer = shortened.get(entry.answer, entry.answer) if entry.answer_as == "text" else entry.answer


def _fault(entry: Entry) -> str | None:
    if not entry.question or not entry.answer:
        return f"the row has an empty {'answer' if entry.question else 'question'}"
    if not entry.choices:
        return None
    texts = list(entry.choices.values())
    n_filled = sum(map(bool, texts))
    if "" in texts[:n_filled]:
        return EMPTY_CHOICE
    if not 2 <= n_filled <= len(LETTERS):
        return f"the number of choices is {n_filled}, not 2 to {len(LETTERS)} in a list or separated by |"
    return SEVERAL_RIGHT if names_several(entry.answer, entry.choices) else None


def _refuse_if_mostly_faulty(entries: list[Entry]) -> None:
    """A few odd rows are dropped. If most are odd, the source is being misread."""
    faulty = [entry for entry in entries if entry.fault]
    if len(faulty) > len(entries) / 2:
        raise UserError(
            f"{faulty[0].place}: {faulty[0].fault}. In all, {len(faulty)} of {len(entries)} rows cannot be used. "
            "Correct them, or name the right columns in the setting columns (see docs/questions.md)."
        )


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
        # The last choices may be empty, unless one of them is named.
        entry.fault = EMPTY_CHOICE if "" in (entry.answer, *entry.wrongs) else None
        entry.choices = {label: text for label, text in choices.items() if text}
