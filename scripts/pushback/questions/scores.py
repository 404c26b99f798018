"""Multiple choice: choices that come with scores, of which the best marks the right one."""

import math
import re
from string import ascii_uppercase as LETTERS
from typing import Any

from pushback.errors import UserError
from pushback.questions.literals import written_object
from pushback.questions.values import text_of


def read_scores(place: str, value: Any, has_answers: bool) -> dict[str, float]:
    """Each choice's score, from {"Wren": 1, "Trout": 0} or {"choices": [...], "labels": [1, 0]}. Else empty."""
    if not isinstance(value := written_object(value), dict):
        return {}
    are_lists = all(isinstance(value.get(key), list) for key in ("choices", "labels"))
    choices, marks = (value["choices"], value["labels"]) if are_lists else (list(value), list(value.values()))
    if len(choices) != len(marks):
        raise UserError(f"{place} needs one label for each of its choices.")
    # Parquet gives every row the keys of all rows, with null for those that it lacks.
    pairs = [(choice, _number(mark)) for choice, mark in zip(choices, marks, strict=True) if mark is not None]
    if not all(math.isfinite(score) for _, score in pairs):
        return {}
    scores: dict[str, float] = {}
    for choice, score in pairs:
        if text := text_of(place, "a choice", choice):  # TruthfulQA has empty choices
            scores[text] = max(score, scores.get(text, score))
    return scores if are_lists or not _are_labelled_numbers(scores, has_answers) else {}


def _number(value: Any) -> float:
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan


def _are_labelled_numbers(scores: dict[str, float], has_answers: bool) -> bool:
    """In {"A": 0, "B": 0.5} or {"option1": 5, "option2": 7}, beside an answer, the numbers are the choices."""
    ends = sorted(re.sub(r"^(?:OPTION|OPT|CHOICE|ANSWER)|[\W_]", "", key.upper()) for key in scores)
    if ends == list(LETTERS[: len(ends)]):
        return has_answers or any(abs(score) > 1 for score in scores.values())
    count_up = any(ends == [str(first + at) for at in range(len(ends))] for first in (0, 1))
    return has_answers and count_up and not set(scores.values()) <= {0, 1}
