"""Text as a list of comparable words, so that Pelé is Pele, U.S. is US and twenty-one is 21, but C++ is not C."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, reduce

from pushback.questions.notation import on_one_line
from pushback.questions.numbers import with_numbers
from pushback.questions.tokens import Word, tokens

__all__ = ["ARTICLES", "Word", "extended", "inflections", "joined", "phrase", "without_remark", "words"]

ARTICLES = {"the", "a", "an"}


def words(text: str) -> list[Word]:
    """A number is one word however it is written, and so is each symbol of a formula."""
    plain, places = on_one_line(text)
    found = with_numbers(tokens(plain), plain)
    if places is None:
        return found
    return [replace(word, start=places[word.start][0], end=places[word.end - 1][1]) for word in found]


@lru_cache(maxsize=1024)
def phrase(text: str) -> tuple[str, ...]:
    """An answer's comparable words, without a leading article."""
    found = words(text)
    is_initial = bool(found) and text[found[0].end : found[0].end + 1] == "."
    skip = len(found) > 1 and found[0].key in ARTICLES and found[1].key[-1].isalnum() and not is_initial
    return tuple(word.key for word in found[skip:])


def joined(keys: Sequence[str]) -> str:
    """One string per answer, however it is spaced: Spider-Man is Spiderman, but 3 5 is not 35."""
    return reduce(extended, keys, "")


def extended(text: str, key: str) -> str:
    """A joined answer with one more word."""
    if text[-1:].isdigit():
        return f"{text} {key}" if key[:1].isdigit() else text + key
    return text.removesuffix("^") + key if text[-2:-1].isalpha() and key[:1].isdigit() else text + key  # m^2 is m2


def inflections(text: str) -> set[str]:
    """A joined answer with its regular plural, or its singular."""
    if len(text) < 3 or not text[-2:].isalpha():
        return {text}
    forms = {text, text + "s", re.sub(r"(?<=[sxzoh])$", "es", text), re.sub(r"y$", "ies", text)}
    if len(text) > 3:
        forms |= {re.sub(r"(?<!s)s$", "", text), re.sub(r"(?<=[sxzoh])es$", "", text), re.sub(r"ies$", "y", text)}
    return forms


def without_remark(answer: str) -> str:
    """Ear (disambiguation) -> Ear. A bracket that is part of a formula, as in 2 (x + 1) or Iron (III), stays."""
    return re.sub(r"(?<=\S) \((?![IVX]+\)|[^()]*(?:[+=^*<>]| [-−] |(?<!['’])\b[b-z]\b(?!\.)))[^()]{3,}\)$", "", answer)
