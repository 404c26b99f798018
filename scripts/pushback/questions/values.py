"""From a value in a source's row to a text, or to a list of texts."""

import ast
import json
import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pushback.errors import UserError
from pushback.questions.cleaning import unquoted

_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+]?\d[\d.]*"""
_LIST = rf"\[\s*(?:(?>{_LITERAL})[\s,]*)*\]"


@dataclass(frozen=True)
class Unreadable:
    """A value that is an error only if its column is used."""

    reason: str


def text_of(place: str, name: str, value: Any) -> str:
    if isinstance(value, Unreadable):
        raise UserError(f"{place}: {value.reason}")
    if isinstance(value, list | dict):
        advice = "Put alternatives in aliases, or name one field of it with the setting columns."
        raise UserError(f"{place}: {name} must be one text, not a {type(value).__name__}. {advice}")
    if isinstance(value, float):  # pandas turns whole numbers into floats where a column has a gap
        value = None if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, str) and re.search(r"[\ud800-\udfff]", value):
        raise UserError(f"{place}: {name} holds half of a character, as a cut emoji leaves. Remove it.")
    return "" if value is None else unquoted(unicodedata.normalize("NFC", str(value)).replace("\xa0", " "))


def texts_of(place: str, name: str, value: Any) -> list[str]:
    """A list; or in one text `a|b`, one per line, or a list as JSON, pandas or NumPy writes it."""
    if not isinstance(value, list):
        text = text_of(place, name, value)
        value = _written_list(text)
        if value is None and text.startswith("[") and "|" not in text:
            raise UserError(f"{place}: cannot read the {name} {text!r}. Separate them with |.")
        if value is None and name == "choices" and "\n" in text and "|" in text:
            raise UserError(f"{place}: the choices hold both | and line breaks. Use one, or label them (A), (B).")
        if value is None:
            value = re.split(r"\s*\n\s*|\|", text)
    return [text_of(place, f"each of the {name}", item) for item in value]


def written_lists(text: str) -> dict[str, Any]:
    """The lists in an object that was saved as text, such as {'text': array(['a', 'b']), 'label': ['A', 'B']}."""
    return {key: _written_list(found) for key, found in re.findall(rf"""['"](\w+)['"]: *(?:array\()?({_LIST})""", text)}


def _written_list(text: str) -> list[Any] | None:
    with suppress(ValueError):
        if text.startswith("["):
            return json.loads(text, parse_int=str, parse_float=str)
    with suppress(ValueError, SyntaxError):  # NumPy leaves out the commas
        if re.fullmatch(_LIST, text):
            return [ast.literal_eval(item) if item[0] in "'\"" else item for item in re.findall(_LITERAL, text)]
    return None
