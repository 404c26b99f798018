"""From a value in a source's row to a text."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from pushback.errors import UserError


@dataclass(frozen=True)
class Unreadable:
    """A value that is an error only if its column is used."""

    reason: str


def text_of(place: str, name: str, value: Any) -> str:
    if isinstance(value, Unreadable):
        raise UserError(f"{place}: {value.reason}")
    if isinstance(value, list | dict):
        advice = "Name one field of it with the setting columns, as in answer=answer.value."
        raise UserError(f"{place}: {name} must be one text, not a {type(value).__name__}. {advice}")
    if isinstance(value, float):  # pandas turns whole numbers into floats where a column has a gap
        value = None if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, str) and re.search(r"[\ud800-\udfff]", value):
        raise UserError(f"{place}: {name} holds half of a character, as a cut emoji leaves. Remove it.")
    text = "" if value is None else unicodedata.normalize("NFC", str(value))
    return _without_csv_quotes(text.replace("\xa0", " ").replace("\0", ""))


def _without_csv_quotes(text: str) -> str:
    """Quotes stay, unless they must be left over from CSV: doubled inside a quoted text, or alone on a last line."""
    text = text.strip()
    if text.endswith('\n"') and text.count('"') % 2:
        text = text[:-1].strip()
    return unquoted(text) if '""' in text[1:-1] else text


def unquoted(text: str) -> str:
    """The value of a quoted CSV cell. Any other text stays."""
    return text[1:-1].replace('""', '"').strip() if re.fullmatch(r'"(?:[^"]|"")++"', text) else text


def folded(text: str) -> str:
    """The same for texts that differ only in case, spacing or the shape of an apostrophe. Ids are hashed from it."""
    return " ".join(text.casefold().replace("’", "'").split())
