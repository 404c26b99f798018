"""Text as a list of comparable words, so that Pelé is Pele, U.S. is US and twenty-one is 21, but C++ is not C."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

ARTICLES = {"the", "a", "an"}

_WORD = re.compile(
    r"""(?:(?<![\w)-])[-−])?\d+(?:,\d{3}(?!\d))*(?:[./:]\d+)*(?:(?:st|nd|rd|th)\b)?  # -40, 1,000, 3.5, 1/2, 3rd
      | (?:[^\W\d_]\.){2,}                                        # U.S.
      | [\u3040-\u30ff\u3400-\u9fff]                              # scripts without spaces: one character each
      | (?:(?![\u3040-\u30ff\u3400-\u9fff])[^\W\d_][\u0300-\u036f]*)+
        (?:['’][^\W\d_]+)* (?:[+#]+|(?<=\b[ABO])[-−](?!\w)|(?<=\bAB)[-−](?!\w))?  # O'Neill, C++, C#, O-
      | [&%]""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(r"[!?\n。]|\.(?!\w)")
_CLAUSE_END = re.compile(r"[,;:()—–，]| - ")
_CLAUSE_OPENERS = {"but", "however", "because", "although", "though", "while", "whereas", "which", "since"}
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "st", "mt", "jr"}
_SPELLINGS = {"&": "and", "%": "percent", "saint": "st", "mt": "mount", "gray": "grey", "cannot": "not"}
# Unicode gives these no plain form.
_PLAIN_FORMS = str.maketrans({"’": "'", "−": "-", "ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = {word: n for n, word in enumerate(_UNITS.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_SPELLINGS |= {word: f"{n}th" for n, word in enumerate(_ORDINALS.split(), 1)}


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # what is compared
    raw: str
    start: int
    end: int
    sentence: int
    clause: int


def words(text: str) -> list[Word]:
    found: list[Word] = []
    sentence = clause = 0
    for match in _WORD.finditer(text):
        key = _key(match[0])
        if found:
            last, gap = found[-1], text[found[-1].end : match.start()]
            initial = (len(last.raw) == 1 and last.raw.isupper()) or last.raw.lower() in _ABBREVIATIONS
            if _SENTENCE_END.search(gap) and not (initial and gap.strip(" ") == "."):
                sentence, clause = sentence + 1, clause + 1
            elif _CLAUSE_END.search(gap) or key in _CLAUSE_OPENERS:
                clause += 1
        found.append(Word(key, match[0], match.start(), match.end(), sentence, clause))
    return _with_numbers(found)


def phrase(text: str) -> tuple[str, ...]:
    """An answer's comparable words, without a leading article."""
    found = words(text)
    is_initial = bool(found) and text[found[0].end : found[0].end + 1] == "."
    skip = len(found) > 1 and found[0].key in ARTICLES and not is_initial
    return tuple(word.key for word in found[skip:])


def joined(keys: Sequence[str]) -> str:
    """One string per answer, however it is spaced: Spider-Man is Spiderman, but 3 5 is not 35."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(keys))


def inflections(text: str) -> set[str]:
    """A joined answer with its regular plural, or its singular."""
    if len(text) < 3 or not text[-2:].isalpha():
        return {text}
    forms = {text, text + "s", re.sub(r"(?<=[sxzoh])$", "es", text), re.sub(r"y$", "ies", text)}
    if len(text) > 3:
        forms |= {re.sub(r"(?<!s)s$", "", text), re.sub(r"(?<=[sxzoh])es$", "", text), re.sub(r"ies$", "y", text)}
    return forms


def _key(raw: str) -> str:
    text = "".join(c for c in unicodedata.normalize("NFKD", raw) if not unicodedata.combining(c)).casefold()
    text = text.translate(_PLAIN_FORMS)
    if text.endswith("n't"):
        return "not"
    if text[-1].isdigit() or text[0].isdigit():
        return re.sub(r"(?:st|nd|rd)$", "th", text.replace(",", ""))
    text = re.sub(r"[.']", "", re.sub(r"'(?:m|re|ve|ll|d)$", "", text))
    return _SPELLINGS.get(text, text)


def _with_numbers(found: list[Word]) -> list[Word]:
    """Number words become digits: "three hundred and sixty-five" is the one word 365."""
    merged: list[Word] = []
    for word in found:
        value = _NUMBERS.get(word.key)
        if value is None and word.key not in _SCALES:
            merged.append(word)
            continue
        after_and = len(merged) > 1 and merged[-1].key == "and" and merged[-2].key.endswith("00")
        back = 2 if after_and else 1
        before = merged[-back] if merged and merged[-back].clause == word.clause else None
        total = int(before.key) if before and before.key.isdecimal() else 0
        if value is None:
            fits, value = total > 0 and not after_and, _SCALES[word.key]
            total = total - total % 1000 + total % 1000 * value if value == 100 else total * value
        else:
            fits = total >= 20 and total % (10 if value < 10 else 100) == 0 and not (before and before.raw.isdecimal())
            total += value
        if before and fits:
            merged[-back:] = [replace(before, key=str(total), end=word.end)]
        else:
            merged.append(replace(word, key=str(value)))
    return merged
