"""Lists and objects that JSON, pandas or NumPy wrote into a cell as text."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+]?\d[\d.]*"""
_LIST = rf"\[\s*(?:(?>{_LITERAL})[\s,]*)*\]"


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
