"""Each number as one word whose key is its value, so that .5, 0.50, 1/2 and "one half" are alike.

Times, versions with two dots and numerals with a leading zero, such as 007, are no quantities and stay as written.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache

from text_to_num import Token, alpha2digit, find_numbers

from pushback.questions.tokens import Word

SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_QUANTITY = re.compile(r"-?(?!0\d)(?=\.?\d)\d{0,40}(?:\.\d{1,140}|/[1-9]\d{0,40})?(?:e[-+]?\d\d?)?")
_PARTS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4}
# How many words a rule takes from the given place, and their value and spelling.
_Merge = tuple[int, Fraction, str] | None


@lru_cache(maxsize=1 << 14)
def value_of(key: str) -> Fraction | None:
    return Fraction(key) if _QUANTITY.fullmatch(key) and not ("/" in key and "e" in key) else None


def key_of(value: Fraction) -> str:
    """A decimal if there is an exact one, else a fraction in its lowest terms."""
    if value.denominator == 1:
        return str(value)
    decimal = Context(prec=60).divide(Decimal(value.numerator), Decimal(value.denominator))
    return f"{decimal:f}" if Fraction(decimal) == value else str(value)


def with_numbers(found: list[Word], text: str) -> list[Word]:
    found = [_by_value(word) for word in _in_digits(found, text)]
    if any(word.written for word in found):
        for rule in (_fraction, _mixed_number, _scaled, _signed):
            found = list(_merged(_Line(found, text), rule))
    return found


@dataclass
class _Line:
    """Words with their text. Any place may be asked for, also beyond either end."""

    words: list[Word]
    text: str

    def key(self, place: int) -> str:
        return self.words[place].key if 0 <= place < len(self.words) else ""

    def value(self, place: int) -> Fraction | None:
        return value_of(self.key(place))

    def gap(self, place: int) -> str:
        """What stands before the word."""
        return self.text[self.words[place - 1].end : self.words[place].start] if 0 < place < len(self.words) else "\n"

    def is_joined(self, place: int) -> bool:
        return self.gap(place) in ("", " ", "-", "\u00a0")


@dataclass
class _Spelt(Token):
    word: str

    def text(self) -> str:
        return self.word


@lru_cache(maxsize=1 << 14)
def _is_number_word(key: str) -> bool:
    is_candidate = key.isascii() and key.isalpha() and not key.endswith("s")  # "hundreds" is no exact number
    return is_candidate and alpha2digit(key, "en", 0)[:1].isdigit()


def _in_digits(found: list[Word], text: str) -> Iterator[Word]:
    """Number words become digits: "three hundred and sixty-five" is the one word 365."""
    line, place = _Line(found, text), 0
    while place < len(found):
        end = place + 1
        is_scale = found[place].key in SCALES and line.key(place - 1)[-1:].isdigit()  # of "2.5 million"
        if is_scale or not _is_number_word(found[place].key):
            yield found[place]
        else:
            while line.is_joined(end) and _goes_on(line, end):
                end += 1
            yield from _spelt_out(found[place:end], text)
        place = end


def _goes_on(line: _Line, place: int) -> bool:
    is_link = line.key(place) == "point" or (line.key(place) == "and" and line.key(place - 1) in SCALES)
    return _is_number_word(line.key(place + is_link))


def _spelt_out(run: list[Word], text: str) -> list[Word]:
    numbers = [(n.start, n.end, n.text) for n in find_numbers([_Spelt(word.key) for word in run], "en", 0)]
    if re.fullmatch(r"(?:1[3-9]|20) [1-9]\d", " ".join(digits for _, _, digits in numbers)):  # nineteen eighty-four
        numbers = [(numbers[0][0], numbers[1][1], numbers[0][2] + numbers[1][2])]
    found, done = [], 0
    for start, end, digits in numbers:
        found += [*run[done:start], _as_one(run[start:end], text, re.sub(r"(?:st|nd|rd)$", "th", digits))]
        done = end
    return found + run[done:]


def _by_value(word: Word) -> Word:
    value = value_of(word.key) if word.key[-1].isdigit() else None
    return word if value is None else replace(word, key=key_of(value), written=word.key)


def _as_one(some: list[Word], text: str, key: str, written: str = "") -> Word:
    first, end = some[0], some[-1].end
    return Word(key, text[first.start : end], first.start, end, first.sentence, first.clause, written)


def _merged(line: _Line, rule: Callable[[_Line, int], _Merge]) -> Iterator[Word]:
    place = 0
    while place < len(line.words):
        if merge := rule(line, place):
            size, value, written = merge
            yield _as_one(line.words[place : place + size], line.text, key_of(value), written or key_of(value))
            place += size
        else:
            yield line.words[place]
            place += 1


def _fraction(line: _Line, place: int) -> _Merge:
    """3/4 and "three quarters", but not the 2/2 of √2/2, the season 2019/20 or the four quarters of a game."""
    over = line.value(place)
    if over is None or not line.is_joined(place + 1) or line.key(place - 1) in ("√", "^", "/"):
        return None
    if line.key(place + 1) == "/":
        under = line.value(place + 2)
        if not under or not line.is_joined(place + 2) or line.key(place + 3) == "^":
            return None
        is_label = over == under or (1000 < over < 2100 and (over + 1 - under) % 100 == 0)
        is_division = line.gap(place + 1) == " " and over > under
        return None if is_label or is_division else (3, over / under, f"{over}/{under}")
    parts = _parts(line.key(place + 1), plural=over != 1)
    return (2, over / parts, f"{over}/{parts}") if over.denominator == 1 and 0 < over < parts else None


def _parts(key: str, *, plural: bool) -> int:
    """Into how many parts a word such as "thirds" divides, or 0."""
    if key.endswith("s") != plural:
        return 0
    if key in _PARTS:
        return _PARTS[key]
    ordinal = re.fullmatch(r"(\d{1,7})(?:th|rd)s?", alpha2digit(key, "en", 0) if key.isascii() else "")
    return int(ordinal[1]) if ordinal and int(ordinal[1]) > 2 else 0


def _mixed_number(line: _Line, place: int) -> _Merge:
    """1 1/2, "two and three quarters" and "one and a half"."""
    whole = line.value(place)
    if whole is None or whole.denominator != 1 or not line.is_joined(place + 1) or line.key(place - 1) in ("^", "/"):
        return None
    last = place + 1 + (line.key(place + 1) == "and")
    if last > place + 1 and line.key(last) == "a" and (parts := _parts(line.key(last + 1), plural=False)):
        return 4, whole + Fraction(1, parts), ""
    part = line.value(last)
    if part is None or not 0 < part < 1 or "/" not in line.words[last].written or whole == 0:
        return None
    is_pair = last > place + 1 and line.words[last].raw[0].isdigit()  # the roots 2 and 1/2
    return None if is_pair else (last - place + 1, whole + part, "")


def _scaled(line: _Line, place: int) -> _Merge:
    """2.5 million, "half a million" and 3 × 10^8."""
    if line.key(place) == "half" and line.key(place + 1) == "a" and (scale := line.value(place + 2)):
        return (3, scale / 2, "") if scale in SCALES.values() else None
    if (value := line.value(place)) is None or not line.is_joined(place + 1):
        return None
    if line.key(place + 1) in SCALES:
        size = 2 + (line.key(place + 1) == "hundred" and line.key(place + 2) == "1000")
        return size, value * SCALES[line.key(place + 1)] * (1000 if size == 3 else 1), ""
    if line.key(place + 1) in ("×", "x") and (line.key(place + 2), line.key(place + 3)) == ("10", "^"):
        size = 5 + (line.key(place + 4) == "-")
        if re.fullmatch(r"\d\d?", power := line.key(place + size - 1)):
            return size, value * Fraction(10) ** (int(power) if size == 5 else -int(power)), ""
    return None


def _signed(line: _Line, place: int) -> _Merge:
    """-8, "minus 8" and "8 below zero", but not the 8 of "20 minus 8" or of x - 8."""
    if (line.key(place + 1), line.key(place + 2)) == ("below", "0") and (value := line.value(place)):
        return 3, -value, ""
    if line.key(place) not in ("-", "minus", "negative") or (value := line.value(place + 1)) is None:
        return None
    before = line.key(place - 1) if line.gap(place) in ("", " ") else ""
    is_variable = len(before) == 1 and before.isalpha() and before != "a"
    subtracts = is_variable or before == "pi" or (line.key(place) == "minus" and before[-1:].isdigit())
    if (subtracts and line.key(place) != "negative") or line.gap(place + 1).strip(" $€£"):
        return None
    return 2, -value, f"-{line.words[place + 1].written}"
