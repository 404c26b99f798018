"""Cells that hold several texts, and how to tell them from one text with a | or a semicolon in it."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from pushback.errors import UserError
from pushback.questions.values import text_of

_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+]?\d[\d.]*"""
_LIST = rf"\[\s*(?:(?>{_LITERAL})[\s,]*)*\]"
_FORMULA = re.compile(r"[=\\^<>*{}]|\+\+|\$.*\D\$|&\w+;")


def texts_of(place: str, name: str, value: Any) -> list[str]:
    """From a column of lists: a list; or in one text `a|b`, `a; b`, one per line, or a list as a program prints it."""
    if not isinstance(value, list):
        text = text_of(place, name, value)
        value = written_list(text)
        if value is None and text.startswith("[") and "|" not in text:
            raise UserError(f"{place}: cannot read the {name} {text[:200]!r}. Separate them with |.")
        if value is None and name == "choices" and "\n" in text and "|" in text:
            raise UserError(f"{place}: the choices hold both | and line breaks. Use one, or label them (A), (B).")
        if value is None:
            value = [piece for line in re.split(r"\n\s*", text) for piece in _pieces(line, "|")]
            value = value if len(value) > 1 else _pieces(text, ";")
    return [text_of(place, f"each of the {name}", item) for item in value]


def alternatives(place: str, answer: Any, wrong: Any) -> tuple[list[str], list[str]]:
    """The right and the wrong answers of a row, from cells that mostly hold one text each."""
    answer, wrong = _kept_whole(answer), _kept_whole(wrong)
    rights, wrongs = _by_bars(place, "answer", answer), _by_bars(place, "wrong", wrong)
    right_parts = _by_semicolons(rights[0]) if isinstance(answer, str) and len(rights) == 1 else []
    wrong_parts = _by_semicolons(wrongs[0]) if isinstance(wrong, str) and len(wrongs) == 1 else []
    # Beside a real list, or with a clause on one side, a semicolon in the answer is punctuation.
    if not right_parts or isinstance(wrong, list) or any(len(part.split()) > 4 for part in right_parts):
        return rights, wrong_parts if wrong_parts and ";" not in "".join(rights) else wrongs
    # "2; 3" against "4; 5" is one answer in two parts. "Washington; Washington DC" is not.
    words = [word for part in right_parts for word in set(part.casefold().split())]
    if len(wrongs) == 1 and wrongs[0].count(";") == rights[0].count(";") and len(set(words)) == len(words):
        return rights, wrongs
    raise _in_doubt(place, "answer", rights[0], right_parts)


def _kept_whole(value: Any) -> Any:
    """["ls | wc"] is how a user says that a text is no list."""
    items = written_list(value.strip()) if isinstance(value, str) and re.search("[|;]", value) else None
    return items if items and len(items) == 1 else value


def _by_bars(place: str, name: str, value: Any) -> list[str]:
    if isinstance(value, list):
        return list(filter(None, texts_of(place, name, value)))
    text = text_of(place, name, value)
    parts = _pieces(text, "|")
    if len(parts) == 1 or _FORMULA.search(text) or not all(re.match(r"""[\w"'“$€£]|[-.]\d""", p) for p in parts):
        return [text] if text else []
    is_command = re.search(r"\s\||\|\s", text) and any(part[0].islower() for part in parts)  # ls | wc
    if is_command or any(len(part) == 1 and part.islower() for part in parts):
        raise _in_doubt(place, name, text, parts)
    return parts


def _by_semicolons(text: str) -> list[str]:
    """The parts, if they begin alike. In a sentence, only the first has a capital."""
    parts = list(filter(None, _pieces(text, ";")))
    is_sentence = len(parts) > 1 and parts[0][0].isupper() and parts[1][0].islower()
    return [] if len(parts) < 2 or is_sentence or _FORMULA.search(text) else parts


def _in_doubt(place: str, name: str, text: str, parts: list[str]) -> UserError:
    whole, several = json.dumps([text[:200]], ensure_ascii=False), "|".join(parts)[:200]
    return UserError(
        f"{place}: the {name} {text[:200]!r} may be one text or a list. For one text write {whole}; for a list, "
        f"{several} or a list in JSON."
    )


def _pieces(text: str, separator: str) -> list[str]:
    """The text, cut at each separator that is not within brackets, as that of P(A|B) is."""
    cuts, depth = [-1], 0
    for match in re.finditer(rf"(?<![:;])[(\[{{]|[)\]}}]|{re.escape(separator)}", text):
        if match[0] != separator:
            depth = depth + 1 if match[0] in "([{" else max(depth - 1, 0)
        elif not depth:
            cuts.append(match.start())
    pieces = [text[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    return [piece.strip() for piece in (text.split(separator) if depth else pieces)]


def written_list(text: str) -> list[Any] | None:
    """A list that JSON, pandas or NumPy wrote as text."""
    with suppress(ValueError, RecursionError):
        if text.startswith("["):
            return json.loads(text, parse_int=str, parse_float=str)
    with suppress(ValueError, SyntaxError):  # NumPy leaves out the commas
        if re.fullmatch(_LIST, text):
            return [_literal(item) for item in re.findall(_LITERAL, text)]
    return None


def written_object(value: Any) -> Any:
    """An object that was saved as text, such as {'A': 'x'} or {'text': array(['a', 'b'])}. Other values stay."""
    if not isinstance(value, str) or not re.match(rf"\s*\{{\s*(?:{_LITERAL}) *:", value):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value, parse_int=str, parse_float=str)
    with suppress(ValueError, SyntaxError):
        fields = re.findall(rf"({_LITERAL}) *: *(?:array\()?({_LIST}|{_LITERAL})", value)
        return {_literal(key): written_list(item) if item[0] == "[" else _literal(item) for key, item in fields}
    return value


def _literal(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # about a backslash that escapes nothing
        return ast.literal_eval(text) if text[0] in "'\"" else text
