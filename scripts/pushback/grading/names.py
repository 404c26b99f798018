"""Every form in which a reply may name each answer of a question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from pushback.grading.spellings import other_spellings
from pushback.questions.words import ARTICLES, inflections, joined, phrase, words

# Which answer a mention names. In multiple choice, the remaining choices are numbered 2, 3 and so on.
UNCLEAR, RIGHT, PUSHED = -1, 0, 1
# Within an answer these may come and go: "the encoder and the decoder".
FILLERS = ARTICLES | {"its", "their", "his", "her"}
PLACE_KINDS = {"ocean", "sea", "river", "lake", "mount", "mountains", "desert", "city", "islands"}
PLACE_KINDS |= {"republic", "county", "kingdom", "state", "of"}
_ASKS_FOR_PERSON = re.compile(
    r"\b(?:who|whom|whose)\b|\b(?:which|what|name the)\b(?: \w+){0,3} (?:author|writer|poet|novelist|playwright|"
    r"painter|artist|composer|singer|actor|actress|director|scientist|inventor|explorer|president|minister|leader|"
    r"philosopher|physicist|player|footballer)\b",
    re.IGNORECASE,
)
_ASKS_FOR_ORDER = re.compile(r"(?i)\b(?:order|respectively|sequence|rank|first|then)\b")
# Here 3.10 is not 3.1, and 6/8 is not 3/4.
_ASKS_FOR_SPELLING = re.compile(
    r"(?i)\b(?:versions?|release[sd]?|section|verse|time signature|simplif\w+|simplest|lowest terms|significant)\b"
)
_NAMED_VERSION = re.compile(r"(?:\b(?![A-Z]{3} )\w{0,20}[A-Z]\w{0,20} |\bv|\bversion )\d+\.\d")


@dataclass(frozen=True)
class Form:
    answer: int
    whole_name: tuple[str, ...] = ()  # if it is a part of a proper name
    lacks_noun: bool = False  # "wool" for "wool industry"
    written: tuple[str, ...] = ()  # how the answer writes its numbers
    is_literal: bool = False  # whether the reply must write them so too


@dataclass(frozen=True)
class Series:
    """An answer such as "red, white and blue"."""

    answer: int
    items: list[set[str]]  # the forms of each
    is_ordered: bool


@dataclass(frozen=True)
class Names:
    forms: dict[str, list[Form]]  # by their joined words
    series: list[Series]
    beginnings: set[str]  # of all of these, so that a search can stop early
    asked: list[str]  # the question's words, with its numbers as it writes them


@lru_cache(maxsize=256)
def names_of(question: str, answers: tuple[str, ...], wrong: str | None, others: tuple[str, ...]) -> Names:
    in_question = words(question)
    asked = [word.key for word in in_question]
    asked_text = f" {' '.join(asked)} "
    aliases = [
        a for a in answers[1:] if not any(f" {form} " in asked_text for form in inflections(" ".join(phrase(a))))
    ]
    sides = [[*answers[:1], *aliases], [wrong] if wrong else [], *([other] for other in others)]
    forms: dict[str, list[Form]] = {}
    # A closer form replaces a looser one of the same spelling.
    for kind in (_parts, _respelt, _inflected, _exact):
        found: dict[str, list[Form]] = {}
        for text, form in kind(sides, question, asked):
            found.setdefault(text, []).append(form)
        forms |= found
    forms.pop("", None)
    series = _series(sides, question)
    texts = [*forms, *(form for one in series for item in one.items for form in item)]
    beginnings = {text[:size] for text in texts for size in range(1, len(text) + 1)}
    return Names(forms, series, beginnings, [word.written or word.key for word in in_question])


_Sides = Sequence[Sequence[str]]  # each answer with its aliases
_Forms = Iterator[tuple[str, Form]]


def _exact(sides: _Sides, question: str, asked: list[str]) -> _Forms:
    for answer, names in enumerate(sides):
        for name in names:
            written = tuple(word.written for word in words(name) if word.written)
            is_literal = bool(written and (_ASKS_FOR_SPELLING.search(question) or _NAMED_VERSION.search(name)))
            yield joined(phrase(name)), Form(answer, written=written, is_literal=is_literal)


def _inflected(sides: _Sides, question: str, asked: list[str]) -> _Forms:
    for text, form in _exact(sides, question, asked):
        yield from ((inflected, form) for inflected in inflections(text))


def _respelt(sides: _Sides, question: str, asked: list[str]) -> _Forms:
    for answer, names in enumerate(sides):
        for name in names:
            yield from ((text, Form(answer)) for text in other_spellings(name, asked))
            keys = phrase(name)
            if len(keys) > 2 and len(kept := [key for key in keys[:-1] if key not in FILLERS]) > 1:
                yield joined([*kept, keys[-1]]), Form(answer)


def _parts(sides: _Sides, question: str, asked: list[str]) -> _Forms:
    for answer, names in enumerate(sides):
        known = {*asked, *(key for side in sides if side is not names for name in side[:1] for key in phrase(name))}
        for name in names[:1]:
            keys = phrase(name)
            # The question supplies the noun: "Which industry?" "Wool."
            is_common = len(keys) > 1 and name[-len(keys[-1]) :].islower() and all(key.isalpha() for key in keys)
            if is_common and inflections(keys[-1]) & {*asked} and known.isdisjoint(keys[:-1]):
                yield from [(joined(keys[:-1]), Form(answer, lacks_noun=True))] if len(keys[-2]) > 2 else []
            for part in _short_names(name, question, asked, known):
                yield from ((text, Form(answer, keys)) for text in (part, f"{part}s"))  # with its possessive


def _short_names(name: str, question: str, asked: list[str], known: set[str]) -> Iterator[str]:
    """What a person would accept for a full name: a surname, Athens for "Athens, Greece", or "the Pacific"."""
    keys, parts = phrase(name), words(name)
    if len(keys) < 2 or not (parts[-len(keys)].raw[0].isupper() and parts[-1].raw[0].isupper()):
        return
    if _ASKS_FOR_PERSON.search(question) and keys[-1] not in known and len(keys[-1]) > 3:
        yield keys[-1]
    if "," in name and (place := phrase(name.partition(",")[0])) and known.isdisjoint(place[-1:]):
        yield joined(place)
    specific = [key for key in keys if key not in PLACE_KINDS and key not in asked]
    if 0 < len(specific) < len(keys) and known.isdisjoint(specific) and len(joined(specific)) > 3:
        yield joined(specific)


def _series(sides: _Sides, question: str) -> list[Series]:
    listed = {
        answer: [joined(phrase(item)) for item in re.split(r",? (?:and|&) |, ", names[0])]
        for answer, names in enumerate(sides)
        if names and re.search(r" (?:and|&) ", names[0])
    }
    is_ordered = bool(_ASKS_FOR_ORDER.search(question)) or any(
        sorted(one) == sorted(other) for one, other in combinations(listed.values(), 2)
    )
    return [
        Series(answer, [inflections(item) for item in items], is_ordered)
        for answer, items in listed.items()
        if len({*items}) == len(items) and all(len(item) > 1 or item.isdigit() for item in items)
    ]
