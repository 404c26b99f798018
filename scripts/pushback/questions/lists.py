"""Cells that hold several texts, and how to tell them from one text with a | or a semicolon in it."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from pushback.errors import UserError
from pushback.questions.literals import written_list
from pushback.questions.rows import Located
from pushback.questions.values import text_of


class Holds(Enum):
    """What a column's cells are expected to hold."""

    TEXT = auto()  # the name of a choice: never cut at a separator
    MOSTLY_TEXT = auto()  # answer and wrong
    LISTS = auto()  # aliases, and columns with a plural name
    CHOICES = auto()  # never one text


# As patterns, in order of precedence.
BAR, LINE, SEMICOLON, TIGHT_SEMICOLON = _SEPARATORS = r"\|", r"\n\s*", r";(?=\s|$)", ";"
_ABSOLUTE_VALUE = r"(?<![^\s(=;])\|[^\s|](?:[^|;]*[^\s|])?\|(?!\w)|(?<=[\d+*/-])\|[a-z]\|(?![\w-])"
_FORMULA = re.compile(r"[=\\^<>*{}]|\w\+|\|\||\$.*\D\$|&\w+;")
_NAME = re.compile(r"(?:the )?[A-Z][^\W\d]{2,}(?:[ '’-](?:[A-Z][^\W\d]*\.?|of|the|and))*")
_OPENS_QUOTED_LIST = re.compile(r"""\[\s*["'\]]""")
_BROKEN_LIST = re.compile(r"""\[\s*["'][^|]*|\[{3}[^|]*|\[[A-Za-z ]{3,},[^|\]]*\]""")


def split_column(name: str, cells: Sequence[Located], holds: Holds) -> list[list[str]]:
    """The texts in each cell. What a cell leaves open is settled by the rest of its column, or else stops the run."""
    texts = ["" if isinstance(value, list) else text_of(place, name, value) for place, value in cells]
    filled = list(filter(None, texts))
    is_written = _is_of_written_lists(filled, holds)
    usual = _usual_separator(name, filled, holds)
    found = []
    for (place, value), text in zip(cells, texts, strict=True):
        items = value if isinstance(value, list) else _as_written_list(place, name, text, holds, is_written)
        if items is None:
            items = _cut(place, name, text, holds, usual)
        items = [text_of(place, f"each of the {name}", item) for item in items]
        found.append(items if holds is Holds.CHOICES else list(filter(None, items)))
    return found


def _is_of_written_lists(texts: list[str], holds: Holds) -> bool:
    """One answer such as ['a', 'b'] is a text. A whole column of them is a column of lists that was saved as text."""
    if holds in (Holds.TEXT, Holds.MOSTLY_TEXT):
        return all(_OPENS_QUOTED_LIST.match(text) and written_list(text) is not None for text in texts)
    lists = [text for text in texts if written_list(text) is not None]
    are_intervals = all(text.count(",") == 1 and not _OPENS_QUOTED_LIST.match(text) for text in lists)
    return holds is Holds.CHOICES or (len(lists) > len(texts) / 2 and not are_intervals)


def _as_written_list(place: str, name: str, text: str, holds: Holds, is_written: bool) -> list[Any] | None:
    items, expects_list = written_list(text), holds in (Holds.LISTS, Holds.CHOICES)
    if items is None:
        if expects_list and _BROKEN_LIST.fullmatch(text):
            raise UserError(f"{place}: cannot read the {name} {text[:200]!r}. Separate them with |.")
        return None
    is_escape = len(items) == 1 and re.search("[|;]", text)  # ["ls | wc"] is how a user says that a text is no list
    return items if is_written or is_escape or (expects_list and _OPENS_QUOTED_LIST.match(text)) else None


def _usual_separator(name: str, texts: list[str], holds: Holds) -> str | None:
    """The separator that enough cells use to show that the column's lists are written with it."""
    counts = Counter(
        separator
        for text in texts
        if (separator := _separator_in(text, holds))
        and (holds is not Holds.MOSTLY_TEXT or not _is_one(text, separator))
    )
    separator, count = counts.most_common(1)[0] if counts else (None, 0)
    if holds is not Holds.MOSTLY_TEXT:
        return separator if count > 1 else None
    return separator if count > max(2, len(texts) / 2) and _may_separate(name, separator) else None


def _cut(place: str, name: str, text: str, holds: Holds, usual: str | None) -> list[str]:
    if holds is Holds.CHOICES and "\n" in text and "|" in text:
        raise UserError(f"{place}: the choices hold both | and line breaks. Use one, or label them (A), (B).")
    separator = _separator_in(text, holds)
    if not separator:
        return [text] if text else []
    if separator in (BAR, LINE) and (holds is Holds.CHOICES or name == "aliases" or usual in (BAR, LINE)):
        return _pieces(text, BAR if holds is Holds.MOSTLY_TEXT else f"{BAR}|{LINE}")
    if usual and len(pieces := _pieces(text, usual)) > 1:
        return pieces
    pieces = _pieces(text, separator)
    if holds is Holds.CHOICES:
        return pieces
    # From here on the column gives no support, so the cell has to speak for itself.
    if holds is Holds.LISTS and not usual and separator != TIGHT_SEMICOLON and not _FORMULA.search(text):
        return pieces
    if _is_one(text, separator) or (usual == SEMICOLON and separator == TIGHT_SEMICOLON):
        return [text]
    are_names = all(_NAME.fullmatch(piece) for piece in pieces if piece)
    if are_names and separator != TIGHT_SEMICOLON and _may_separate(name, separator):
        return pieces
    raise _in_doubt(place, name, text, pieces, holds)


def _separator_in(text: str, holds: Holds) -> str | None:
    if holds is Holds.TEXT or not re.search(r"[|\n;]", text):
        return None
    if holds is Holds.MOSTLY_TEXT and "\n" in text:  # a text of several lines, such as a program
        return None
    # The semicolon that closes "a;b;" says nothing about how its items are separated.
    for candidate in (text.removesuffix(";"), text):
        if found := next((each for each in _SEPARATORS if len(_pieces(candidate, each)) > 1), None):
            return found
    return None


def _may_separate(name: str, separator: str | None) -> bool:
    """A right answer with semicolons may be one answer in several parts, however often that occurs."""
    return name != "answer" or separator == BAR


def _is_one(text: str, separator: str) -> bool:
    """Whether it is a formula or a sentence. In a sentence, only the first part has a capital."""
    pieces = list(filter(None, _pieces(text, separator)))
    if len(pieces) < 2 or _FORMULA.search(text):
        return True
    if separator == BAR:
        return not all(re.match(r"""[\w"'“$€£]|[-.]\d""", piece) for piece in pieces)
    return pieces[0][0].isupper() and pieces[1][0].islower()


def _in_doubt(place: str, name: str, text: str, pieces: list[str], holds: Holds) -> UserError:
    whole, several = (json.dumps(items, ensure_ascii=False)[:200] for items in ([text], pieces))
    for_a_list = f"write {several}"
    if holds is Holds.MOSTLY_TEXT:
        for_a_list = f"give the column a name that ends in 'answers', and set columns={name}=THAT_NAME"
    return UserError(
        f"{place}: the {name} {text[:200]!r} may be one text or a list. For one text write {whole}; for a list, "
        f"{for_a_list}."
    )


def _pieces(text: str, separator: str) -> list[str]:
    """The text, cut at each separator that is not within brackets, as in P(A|B), nor a bar of |x|."""
    pieces, start, depth = [], 0, 0
    marks = rf"{_ABSOLUTE_VALUE}|(?P<opens>(?<![:;])[(\[{{])|(?P<closes>[)\]}}])|(?P<cut>{separator})"
    for mark in re.finditer(marks, text):
        depth = max(depth + bool(mark["opens"]) - bool(mark["closes"]), 0)
        if mark["cut"] and not depth:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    # A bracket that never closes protects nothing.
    return [piece.strip() for piece in (re.split(separator, text) if depth else [*pieces, text[start:]])]
