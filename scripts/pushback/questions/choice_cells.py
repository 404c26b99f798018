"""Multiple choice: reading the column of choices."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

from pushback.errors import UserError
from pushback.questions.lists import Holds, split_column
from pushback.questions.literals import written_object
from pushback.questions.rows import Located
from pushback.questions.values import text_of

# The texts in order, by the labels that the source gives them.
Choices = dict[str, str]


def read_choices(cells: Sequence[Located]) -> list[Choices]:
    """Each row's choices as typed, including empty ones. A row without any gets none."""
    labels, listed = [], []
    for place, value in cells:
        own, value = _own_labels(place, written_object(value))
        labels.append(own)
        listed.append((place, (isinstance(value, str) and _after_labels(place, value)) or value))
    found = []
    for (place, _), own, texts in zip(cells, labels, split_column("choices", listed, Holds.CHOICES), strict=True):
        choices = dict(zip((str(label).upper() for label in own), texts, strict=False)) if own else lettered(texts)
        if any(texts[len(choices) :]):
            raise UserError(f"{place} needs one distinct label for each of its choices.")
        found.append(choices if any(texts) else {})
    return found


def lettered(texts: Sequence[str]) -> Choices:
    """Past Z, the label is a number."""
    return {LETTERS[at] if at < len(LETTERS) else str(at + 1): text for at, text in enumerate(texts)}


def without_labels(rows: Sequence[Choices]) -> list[Choices]:
    """Takes "(A)" or "A." off the choices, if most rows have such labels. Elsewhere they are text, as in A. niger."""
    bare = [_bare(choices) for choices in rows]
    n_labelled = sum(
        all(short[label] != text for label, text in choices.items() if text)
        for choices, short in zip(rows, bare, strict=True)
    )
    return bare if n_labelled > len(rows) / 2 else list(rows)


def _bare(choices: Choices) -> Choices:
    texts = list(choices.values())
    bare = [re.sub(rf"(?i)^{label_pattern(letter)}", "", text) for letter, text in lettered(texts).items()]
    labelled = {text: short for text, short in zip(texts, bare, strict=True) if short != text}
    n_filled = sum(map(bool, texts))
    # "A. Lincoln" may be a name, but "(A)" on most choices is a label even if one lacks it.
    are_labels = len(labelled) == n_filled or sum(text.startswith("(") for text in labelled) > n_filled / 2
    # In "(A)", "(B)" or in "(a) only", "(b) only", the letter is all that tells the choices apart.
    return dict(zip(choices, bare, strict=True)) if are_labels and len(set(labelled.values())) > 1 else choices


def label_pattern(letter: str) -> str:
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
    if in_lines and start[3] == "." and len(lines := re.split(r"\n\s*", text.strip())) == len(found):
        return lines  # the whole column shows whether "A." is a label
    return [text_of(place, "a choice", choice) for choice in found]
