"""Multiple choice: reading a row's choices, and the cells that name one of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_uppercase as LETTERS
from typing import Any

from pushback.errors import UserError
from pushback.questions.lists import texts_of, written_object
from pushback.questions.values import text_of, unquoted

# The texts in order, by the labels that the source gives them.
Choices = dict[str, str]


def read_choices(place: str, value: Any) -> Choices:
    """Empty if the value is."""
    labels, value = _own_labels(place, written_object(value))
    texts = (isinstance(value, str) and _after_labels(place, value)) or texts_of(place, "choices", value)
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        return {}
    if not 2 <= len(texts) <= len(LETTERS):
        raise UserError(f"{place} has {len(texts)} choices, not 2 to {len(LETTERS)}. Separate them with |.")
    bare = [re.sub(rf"(?i)^{_label(letter)}", "", text) for letter, text in zip(LETTERS, texts, strict=False)]
    labelled = [text for short, text in zip(bare, texts, strict=True) if short != text]
    # "A. Lincoln" may be a name, but "(A)" on most choices is a label even if one lacks it.
    if len(labelled) == len(texts) or sum(text.startswith("(") for text in labelled) > len(texts) / 2:
        texts = bare
    if "" in texts:
        raise UserError(f"{place} has an empty choice {LETTERS[texts.index('')]}. Fill it in.")
    by_label = dict(zip((str(label).upper() for label in labels or LETTERS), texts, strict=False))
    if len(by_label) != len(texts):
        raise UserError(f"{place} needs one distinct label for each of its choices.")
    return by_label


def read_scores(place: str, value: Any, has_answer: bool) -> dict[str, float] | None:
    """Each choice's score, if they come as {"Wren": 1, "Trout": 0} or as {"choices": [...], "labels": [1, 0]}."""
    if not isinstance(value := written_object(value), dict):
        return None
    pairs, are_lists = list(value.items()), all(isinstance(value.get(key), list) for key in ("choices", "labels"))
    if are_lists:
        if len(value["choices"]) != len(value["labels"]):
            raise UserError(f"{place} needs one label for each of its choices.")
        pairs = list(zip(value["choices"], value["labels"], strict=True))
    scores: dict[str, float] = {}
    with suppress(TypeError, ValueError, OverflowError):
        for choice, score in pairs:
            if score is not None and (text := text_of(place, "a choice", choice)):  # TruthfulQA has empty choices
                scores[text] = max(float(score), scores.get(text, 0))
        marks = [float(score) for _, score in pairs if score is not None]
        # In {"A": 0, "B": 1}, beside an answer, the numbers are the choices.
        are_labels = has_answer and not are_lists and len(set(marks)) == len(marks) and all(len(t) == 1 for t in scores)
        if scores and min(marks) >= 0 and max(marks) in (0, 1) and not are_labels:
            return scores
    return None


def naming_of(cells: Sequence[tuple[str, str, Choices]]) -> str:
    """How a column names its choices, as a value of `answer_as`. `cells` holds each row's place, text and choices.
    One row can be in doubt, as the answer A is among blood types, where the whole column is not."""

    def fits(given_as: str) -> bool:
        return all(_named_by(text, choices, given_as) for _, text, choices in cells)

    if cells and all(text not in choices and text in map(str, range(len(choices) + 1)) for _, text, choices in cells):
        fitting = list(filter(fits, ("from0", "from1", "text")))
        if len(fitting) != 1:
            raise UserError(
                f"{cells[0][0]}: every answer is a small number, so it may be a position. Set answer_as=from0 or "
                "answer_as=from1; or answer_as=text if it is the choice itself."
            )
        return fitting[0]
    fitting = list(filter(fits, ("letter", "text")))
    return fitting[0] if len(fitting) == 1 else "auto"


def find_choice(place: str, name: str, text: str, choices: Choices, given_as: str) -> str:
    """The choice that `text` names."""
    found = _named_by(text, choices, given_as)
    if len(found) > 1:
        raise UserError(
            f"{place}: the {name} {text!r} could mean {' or '.join(map(repr, sorted(found)))}. "
            "Set answer_as=letter or answer_as=text, and spell it exactly as the choice is spelt."
        )
    if not found:
        advice = " If it is a position, set answer_as=from0 or answer_as=from1." if text.isdecimal() else ""
        listed = " | ".join(choices.values())
        raise UserError(f"{place}: the {name} {text!r} names none of the choices {listed}.{advice}")
    return found.pop()


def _named_by(text: str, choices: Choices, given_as: str) -> set[str]:
    options = list(choices.values())
    found: set[str] = set()
    if given_as in ("auto", "text"):
        found |= {text} & set(options) or {option for option in options if _loosely(option) == _loosely(text)}
    if given_as in ("auto", "letter"):
        for label, option in choices.items():
            before_text = re.match(f"(?i){_label(label)}", text)
            is_whole = before_text and text[before_text.end() :].lower() == option.lower()
            if is_whole or re.fullmatch(rf"(?i)\(?{re.escape(label)}[.):]?", text):
                found.add(option)
    if given_as in ("from0", "from1"):
        found |= {option for number, option in enumerate(options, int(given_as[-1])) if text == str(number)}
    return found


def _label(letter: str) -> str:
    return rf"(?:\({re.escape(letter)}\)|{re.escape(letter)}\)|{re.escape(letter)}[.:](?![A-Z]\.))\s*"


def _own_labels(place: str, value: Any) -> tuple[list[Any] | None, Any]:
    """The labels and texts of ARC's {"label": [...], "text": [...]}, of a list of such objects, or of {"A": ...}."""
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
    return " ".join(unquoted(text).casefold().split()).removesuffix(".")
