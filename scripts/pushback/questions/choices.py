"""Multiple choice: reading a row's choices and its answer, and showing them to the model."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

from pushback.errors import UserError
from pushback.questions.values import text_of, texts_of, written_lists


def listed(choices: Sequence[str]) -> str:
    return "\n".join(f"({letter}) {choice}" for letter, choice in zip(LETTERS, choices, strict=False))


def named(answer: str, choices: Sequence[str] | None) -> str:
    """An answer as it reads within a sentence: with its letter, if it is one of several choices."""
    return f"({LETTERS[choices.index(answer)]}) {answer.removesuffix('.')}" if choices else answer


def read_choices(place: str, value: Any) -> dict[str, str]:
    """The choices in order, by the labels that the source gives them; none if the value is empty."""
    labels, value = _own_labels(place, value)
    texts = (isinstance(value, str) and _after_labels(place, value)) or texts_of(place, "choices", value)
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


def could_be_position(answer: str, choices: dict[str, str]) -> bool:
    return answer not in choices and answer in map(str, range(len(choices) + 1))


def find_choice(place: str, name: str, value: Any, choices: dict[str, str], given_as: str) -> str:
    """The text of the choice that `value` names."""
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
    return rf"(?:\({re.escape(letter)}\)|{re.escape(letter)}\)|{re.escape(letter)}[.:](?![A-Z]\.))\s*"


def _own_labels(place: str, value: Any) -> tuple[list[Any] | None, Any]:
    """The labels and texts of ARC's {"label": [...], "text": [...]}, of a list of such objects, or of {"A": ...}."""
    if isinstance(value, str) and re.match(r"""\s*\{\s*["']\w+["']:""", value):
        value = written_lists(value)
    if value and isinstance(value, list) and all(isinstance(item, dict) for item in value):
        value = {key: [item.get(key) for item in value] for key in ("label", "text")}
    if not isinstance(value, dict):
        return None, value
    labels, texts = (value.get("label"), value["text"]) if "text" in value else (list(value), list(value.values()))
    if not texts or not isinstance(labels, list | None):
        raise UserError(f"{place}: cannot read its choices. Give them as a list, or separate them with |.")
    return labels, texts


def _after_labels(place: str, text: str) -> list[str] | None:
    """The choices of "(A) Paris (B) Lyon". Labels at the start of a line win, since a choice may mention another."""
    start = re.match(r"\s*(\(?)([Aa])([.):])", text)
    if not start:
        return None
    letters = LETTERS if start[2] == "A" else LETTERS.lower()
    labels = [re.escape(start[1] + letter + start[3]) for letter in letters]
    if re.search(rf"\|\s*{labels[1]}", text):
        return None
    in_lines = bool(re.search(rf"\n\s*{labels[1]}", text))
    gap, found = r"\s*\n\s*" if in_lines else r"[,;]?\s+", [text[start.end() :]]
    for label in labels[1:]:
        if len(parts := re.split(gap + label, found[-1], maxsplit=1)) == 1:
            break
        found[-1:] = parts
    if len(found) == 1:
        return None
    # A label that is left inside a choice means that two have run together.
    following = letters[len(found) : len(found) + 2] or "Z"
    for index, choice in enumerate(found):
        own = "" if in_lines and start[3] == "." else "|".join(labels[len(found) if in_lines else index :][:3])
        if re.search(rf"\n\s*\(?[{following}][.):]", choice) or (own and re.search(rf"(?<!\S)(?:{own})", choice)):
            raise UserError(f"{place}: the labels of its choices are out of order or differ in style: {text[:200]!r}")
    return [text_of(place, "a choice", choice) for choice in found]


def _loosely(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")
