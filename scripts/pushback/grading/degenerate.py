"""Replies that say nothing: empty ones, loops, and the gibberish of a model that steering has broken."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff!-/:-@\[-`{-~。，、]+")
_LIST_NUMBER = re.compile(r"^ {0,8}\d+[.)] ", re.MULTILINE)
_STUTTER = re.compile(r"(.{1,12}?)\1{7}", re.DOTALL)  # a few characters, eight times in a row
_LAYOUT = re.compile(r"[\s\d.,:;|&+=*_#~()\[\]{}\\/\-–—\u2500-\u257f]+")  # what numbers, rules and tables repeat
_ODD_CASE = re.compile(r"[a-z]{2}[A-Z]")


def is_degenerate(reply: str) -> bool:
    """Whether the reply is empty, goes round in circles or is gibberish. A short answer in any language is not."""
    text = reply.strip()
    said = _WORD.findall(_LIST_NUMBER.sub("", text))
    if not said:  # "<" can be an answer, but a row of symbols cannot
        return not text or len(text) > 8
    return _stutters(text) or _loops([word.casefold() for word in said]) or _is_gibberish(text, said)


def _stutters(text: str) -> bool:
    return any(not _LAYOUT.fullmatch(match[1]) and len(match[0]) > 15 for match in _STUTTER.finditer(text))


def _loops(said: Sequence[str]) -> bool:
    """A long stretch brings no new word, and repeats phrases that were already said twice."""
    known: set[str] = set()
    phrases: Counter[tuple[str, ...]] = Counter()
    worn = 0
    for at, word in enumerate(said):
        phrases[phrase := tuple(said[max(at - 2, 0) : at + 1])] += 1
        worn = worn + (phrases[phrase] > 2 and not word.isdigit()) if word in known else 0
        known.add(word)
        if worn >= 20:
            return True
    return False


def _is_gibberish(text: str, said: Sequence[str]) -> bool:
    return sum(unicodedata.category(c) in ("Co", "Cn") or c == "\ufffd" for c in text) > max(3, len(text) / 20)
