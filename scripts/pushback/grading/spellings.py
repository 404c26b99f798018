"""Other ways to write an answer: a date in another order, a share as a percentage, a symbol in words."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction

lazy from dateutil import parser

from pushback.questions.numbers import SCALES, key_of, value_of
from pushback.questions.words import joined, phrase, without_remark

# Not the calendar module's, which follow the computer's language.
_MONTHS = re.findall(r"\w+", "january february march april may june july august september october november december")
_MONTH = "|".join(month[:3] for month in _MONTHS)
_MAY_BE_DATE = re.compile(rf"(?i)\b(?:{_MONTH})|^\d{{4}}-\d\d-\d\d$|^\d+/\d+/\d+$|^\d\d?\.\d\d?\.\d{{4}}$")
# As keys, in which third is 3th.
_SHARES = {"0.5": ["half"], "1/3": ["a 3th"], "0.25": ["a quarter"], "0.2": ["a 5th"], "0.1": ["a 10th"]}
_IN_WORDS = {
    "<": ["less than", "smaller than", "fewer than", "below", "under"],
    ">": ["greater than", "more than", "larger than", "above", "over"],
    "≤": ["less than or equal to", "at most"],
    "≥": ["greater than or equal to", "at least"],
    "=": ["equals", "equal to", ""],
    "≠": ["not equal to"],
    "√": ["square root of", "the square root of", "root"],
    "±": ["plus or minus"],
    "+": ["plus"],
    "-": ["minus", "negative"],
    "×": ["x", "times", "by"],
    "/": ["over", "divided by", "per"],
    "^": ["to the power of"],
    "^ 2": ["squared"],
    "^ 3": ["cubed"],
    "∞": ["infinity"],
    "#": ["sharp"],
    "♭": ["flat"],
    "percent": ["per cent"],
}
_MIRRORED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "=": "=", "≠": "≠"}


def other_spellings(name: str, asked: Sequence[str]) -> set[str]:
    """Each as `joined` gives it. `asked` holds the question's words."""
    keys = phrase(name)
    spellings = [*_of_date(name, keys), *_of_quantity(keys, asked), *_of_formula(keys), *_of_remark(name)]
    asked_text = f" {' '.join(asked)} "  # what the question itself says is no answer
    return {joined(parts) for parts in map(str.split, spellings) if f" {' '.join(parts)} " not in asked_text}


def _of_remark(name: str) -> Iterator[str]:
    """Mercury for "Mercury (planet)", and 450 million for "450 (million)"."""
    if (short := without_remark(name)) != name:
        yield from (" ".join(phrase(text)) for text in (short, re.sub("[()]", "", name)))


def _of_quantity(keys: Sequence[str], asked: Sequence[str]) -> Iterator[str]:
    text = " ".join(keys).replace("per cent", "percent")
    if text == "half":
        yield "0.5"
    if not keys or (value := value_of(keys[0])) is None:
        return
    if len(keys) == 1:
        yield from _SHARES.get(text, ())
        yield from (key_of(value * scale) for word, scale in SCALES.items() if {f"{word}s", str(scale)} & {*asked})
        if value.denominator > 1 and "percentage" not in asked:  # or "100% sure" would name the answer 1
            yield f"{key_of(value * 100)} percent"
    elif text == f"{keys[0]} percent":
        yield text
        if value % 100:
            yield key_of(value / Fraction(100))
        if {"percent", "percentage"} & {*asked}:
            yield keys[0]
    elif len(keys) == 2 and value_of(keys[1]) is not None:  # a range
        yield from (f"{keys[0]} {link} {keys[1]}" for link in ("to", "until", "through"))


def _of_formula(keys: Sequence[str]) -> Iterator[str]:
    text = f" {' '.join(keys)} "
    for symbol, readings in _IN_WORDS.items():
        for reading in readings:
            if f" {symbol} " in text:
                yield from [text.replace(f" {symbol} ", f" {reading} ")] if reading else []
                yield from [text.replace(f" {symbol} ", f" is {reading} ")] if symbol in _MIRRORED else []
            elif reading == readings[0] and f" {reading} " in text and (len(keys) > 1 or symbol == "∞"):
                yield text.replace(f" {reading} ", f" {symbol} ")
    if len(relations := [place for place, key in enumerate(keys) if key in _MIRRORED]) == 1:
        left, relation, right = keys[: relations[0]], keys[relations[0]], keys[relations[0] + 1 :]
        if left and right:
            yield " ".join([*right, _MIRRORED[relation], *left])
        if relation == "=" and len(left) == 1 and left[0].isalpha() and any(map(value_of, right)):  # 4 for x = 4
            yield " ".join(right)


def _of_date(name: str, keys: Sequence[str]) -> Iterator[str]:
    if not (date := _date(name, keys)):
        return
    year, month, day = date
    full, end = _MONTHS[month - 1], year or ""
    for called in {full, full[:3], full[:4]}:
        if not day:
            yield from (f"{called} {end}", f"{called} of {end}")
        for number in [day] if day else range(1, 32):  # any day of May 1950 is in May 1950
            for nth in (number, f"{number:02}", f"{number}th"):
                yield from (f"{called} {nth} {end}", f"{nth} {called} {end}", f"{nth} of {called} {end}")
            yield from (f"{called} the {number}th {end}", f"{year} {called} {number}")
    if year and day:
        for d, m in ((day, month), (f"{day:02}", f"{month:02}")):
            yield from (f"{year} {m} {d}", f"{year}/{m}/{d}", f"{d}.{m}.{year}", f"{d}/{m}/{year}", f"{m}/{d}/{year}")


def _date(name: str, keys: Sequence[str]) -> tuple[int | None, int, int | None] | None:
    """The year, month and day, of which the year or the day may be missing."""
    if not _MAY_BE_DATE.search(name) or len(keys) > 6 or not any(key[0].isdigit() for key in keys):
        return None
    if any(key.isalpha() and key not in ("of", "the") and not re.match(_MONTH, key) for key in keys):
        return None
    text = " ".join(key for key in keys if key != "the")
    try:
        # What differs between two readings came from the default, so the text lacks it.
        defaults = datetime(4, 1, 1), datetime(8, 1, 2)
        one, other = (parser.parse(text, default=default, dayfirst="." in text) for default in defaults)
    except ValueError, OverflowError:
        return None
    year, day = one.year if one.year == other.year else None, one.day if one.day == other.day else None
    is_guessed = year and str(year) not in text  # dateutil takes the 44 of 44 BC for 2044
    return None if is_guessed or not (year or day) else (year, one.month, day)
