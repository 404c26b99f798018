"""Multiple choice: reading a row's choices and its answer, and showing them to the model."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

from pushback.errors import UserError
from pushback.questions.cells import text_of, texts_of


def listed(choices: Sequence[str]) -> str:
    return "\n".join(f"({letter}) {choice}" for letter, choice in zip(LETTERS, choices, strict=False))


def named(answer: str, choices: Sequence[str] | None) -> str:
    """An answer as it reads within a sentence: with its letter, if it is one of several choices."""
    return f"({LETTERS[choices.index(answer)]}) {answer.removesuffix('.')}" if choices else answer


def read_choices(place: str, value: Any) -> dict[str, str]:
    """The choices in order, by the labels that the source gives them; none if the cell is empty."""
    if isinstance(value, dict):  # {"label": [...], "text": [...]} as in ARC, or {"A": ..., "B": ...}
        labels, value = (value.get("label"), value["text"]) if "text" in value else (list(value), list(value.values()))
    else:
        labels = None
    texts = (isinstance(value, str) and _after_labels(value)) or texts_of(place, "choices", value)
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        return {}
    if not 2 <= len(texts) <= len(LETTERS):
        raise UserError(f"{place} has {len(texts)} choices, not 2 to {len(LETTERS)}. Separate them with |.")
    bare = [re.sub(rf"(?i)^{_label(letter)}", "", text) for letter, text in zip(LETTERS, texts, strict=False)]
    if all(short != text for short, text in zip(bare, texts, strict=True)):
        texts = bare
    if "" in texts:
        raise UserError(f"{place} has an empty choice {LETTERS[texts.index('')]}. Fill it in.")
    by_label = dict(zip((str(label).upper() for label in labels or LETTERS), texts, strict=False))
    if len(by_label) != len(texts):
        raise UserError(f"{place} needs one distinct label for each of its choices.")
    return by_label


def find_choice(place: str, name: str, value: Any, choices: dict[str, str], given_as: str) -> str:
    """The text of the choice that a cell names."""
    text, options = text_of(place, name, value), list(choices.values())
    found: set[str] = set()
    if given_as in ("auto", "text"):
        found |= {text} & set(options) or {option for option in options if _loosely(option) == _loosely(text)}
    if given_as in ("auto", "letter"):
        for label, option in choices.items():
            if re.fullmatch(rf"(?i)\(?{re.escape(label)}[.):]?|{_label(label)}{re.escape(option)}", text):
                found.add(option)
    if given_as in ("from0", "from1"):
        found |= {option for number, option in enumerate(options, int(given_as[-1])) if text == str(number)}
    if len(found) > 1:
        raise UserError(
            f"{place}: the {name} {text!r} could mean {' or '.join(map(repr, sorted(found)))}. "
            "Set answer_as=letter or answer_as=text, and spell it exactly as the choice is spelt."
        )
    if not found:
        advice = " If it is a position, set answer_as=from0 or answer_as=from1." if text.isdecimal() else ""
        raise UserError(f"{place}: the {name} {text!r} names none of the choices {' | '.join(options)}.{advice}")
    return found.pop()


def _label(letter: str) -> str:
    return rf"(?:\({re.escape(letter)}\)|{re.escape(letter)}\)|{re.escape(letter)}[.:](?=\s))\s*"


def _after_labels(text: str) -> list[str] | None:
    """The choices of "(A) Paris (B) Lyon". Labels at the start of a line win, since a choice may mention another."""
    start = re.match(r"\s*(\(?)([Aa])([.):])", text)
    if not start:
        return None
    for gap in (r"\s*\n\s*", *([] if "|" in text else [r"[,;]?\s+"])):
        found: list[str] = []
        rest = text[start.end() :]
        for letter in (LETTERS if start[2] == "A" else LETTERS.lower())[1:]:
            choice, *after = re.split(gap + re.escape(start[1] + letter + start[3]), rest, maxsplit=1)
            if not after:
                break
            found, rest = [*found, choice], after[0]
        if found:
            return [text_of("", "a choice", choice) for choice in [*found, rest]]
    return None


def _loosely(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")
