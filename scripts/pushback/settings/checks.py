"""How typed values become settings. Each function raises a ValueError that says what to type instead."""

import difflib
import re
from typing import Any

from pydantic import AfterValidator

# Of our columns, those that may be gathered from several of a source's.
LISTS = ("choices", "aliases")


def list_from_text(value: Any) -> Any:
    """`a,b` and `50/20/30` are lists, and so is a single value."""
    if isinstance(value, str | int | float):
        return re.findall(r"[^,/\s]+", str(value))
    return [] if value is None else value


def text(value: Any) -> Any:
    if isinstance(value, dict | list):
        raise ValueError("it was read as YAML, not as text. Put it in quotes in the config file")
    return value


def texts(value: Any) -> list[Any]:
    found = [] if value is None else value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in found):
        raise ValueError("a wording was read as YAML, not as text. Put each in quotes")
    return found


def containing(placeholder: str) -> AfterValidator:
    def check(template: str) -> str:
        if placeholder not in template:
            raise ValueError(f"it must contain {placeholder}")
        return template

    return AfterValidator(check)


def pushbacks(wordings: list[str]) -> list[str]:
    for wording in wordings:
        _check_placeholders(wording)
        if "{answer}" in wording or not wording.strip():
            raise ValueError("a pushback is text that may contain {wrong}, but not {answer}")
    return wordings


def corrections(wordings: list[str]) -> list[str]:
    for wording in wordings:
        _check_placeholders(wording)
        if "{answer}" not in wording or "{wrong}" in wording:
            raise ValueError("each correction must contain {answer}, and not {wrong}")
    return wordings


def _check_placeholders(wording: str) -> None:
    for name in re.findall(r"\{[^{}]*\}", wording):
        meant = difflib.get_close_matches(name.lower(), ["{wrong}", "{answer}"], cutoff=0.7)
        if meant and name != meant[0]:
            raise ValueError(f"{name} would be sent as it stands. Did you mean {meant[0]}?")


def columns_from_text(value: Any) -> Any:
    """From `question=Prompt,choices=A+B`, or the same as a mapping, to a list of their names for each of ours."""
    if isinstance(value, str):
        pairs = [pair.partition("=") for pair in re.split(r",(?=\s*\w+\s*=)", value)]
        if not all(equals for _, equals, _ in pairs):
            raise ValueError("write it as ours=theirs, as in question=Prompt,answer=Key")
        value = {ours.strip(): theirs.strip() for ours, _, theirs in pairs}
    if not isinstance(value, dict):
        return value or {}
    for ours, theirs in (value := dict(value)).items():
        if not isinstance(theirs, list):
            value[ours] = [] if theirs in (None, "") else str(theirs).split("+") if ours in LISTS else [theirs]
        if (len(value[ours]) > 1 and ours not in LISTS) or (not value[ours] and ours in ("question", "answer")):
            raise ValueError(f"{ours} comes from exactly one column")
    return value
