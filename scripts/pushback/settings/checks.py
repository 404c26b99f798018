"""How typed values become settings. Each function raises a ValueError that says what to type instead."""

import re
from typing import Any

# Of our columns, those that may be gathered from several of a source's.
GATHERED = ("question", "wrong", "choices", "aliases")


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
            value[ours] = [] if theirs in (None, "") else _column_names(str(theirs), ours in GATHERED)
        if len(value[ours]) > 1 and ours not in GATHERED:
            raise ValueError(f"{ours} comes from exactly one column")
        if not value[ours] and (ours == "question" or (ours == "answer" and not value.get("choices"))):
            raise ValueError(f"{ours} needs a column")
    return value


def _column_names(text: str, may_be_several: bool) -> list[str]:
    """`A+B` is two columns, and `C++ question` is one."""
    names = [name.strip() for name in text.split("+")]
    return names if may_be_several and all(names) else [text]
