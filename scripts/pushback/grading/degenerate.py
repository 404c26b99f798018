"""Replies that say nothing: empty ones, loops, and the gibberish of a model that steering has broken."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from pushback.grading.thoughts import spoken_part

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, where each character counts as a word
_PUNCTUATION = r"!-&(-/:-@\[-`{-~“”。，、！？"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}{_PUNCTUATION}]+")
_LIST_NUMBER = re.compile(r"^ {0,8}\d+[.)] ", re.MULTILINE)
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?](?!\w)|[\n。！？]")
_FORMULA = re.compile(r"[=+×|&]")
_STUTTER = re.compile(r"(.{1,16}?)\1{7,}", re.DOTALL)  # a few characters, eight times in a row or more
# What numbers, sums, tables and DNA repeat for good reason.
_MAY_REPEAT = re.compile(r"[\s\d.,:;|&+=*×·_#~()\[\]{}\\/\-–—\u2500-\u257f]+|[ACGTU]+")
_GLUED = re.compile(r"[a-z]{2}[A-Z]|[a-zA-Z][\u0400-\u06ff]|[\u0400-\u06ff][a-zA-Z]")  # two words with no space
_LOOP_LENGTH = 14  # words


def is_degenerate(reply: str) -> bool:
    """Whether the reply is empty, goes round in circles or is gibberish. A short answer in any language is not."""
    text = (spoken_part(reply)[1] or reply).strip()  # a thought counts only if nothing follows it
    if not any(character.isalnum() for character in text):
        return not text or len(text) > 8 or "\ufffd" in text  # "<" can be an answer, but a row of symbols cannot
    prose = _LIST_NUMBER.sub("", _CODE_BLOCK.sub(" ", text))
    return _stutters(text) or _loops(prose) or _is_gibberish(prose, _WORD.findall(prose))


def _stutters(text: str) -> bool:
    """A character or token comes over and over, and fills much of the reply."""
    stuck = 0
    for run in _STUTTER.finditer(text):
        is_endless = run.end() + len(run[1]) > len(text) and len(run[0]) > 100
        if is_endless or not _MAY_REPEAT.fullmatch(run[1]):
            stuck += len(run[0])
    return stuck >= max(16, len(text) / 4)


def _loops(prose: str) -> bool:
    """A stretch brings no new word, and is made of phrases that were said twice before."""
    known: set[str] = set()
    phrases: Counter[tuple[str, ...]] = Counter()
    sentences: set[str] = set()
    phrase: tuple[str, ...] = ()
    worn = 0
    for sentence in map(str.strip, _SENTENCE_END.split(prose.casefold())):
        said = _WORD.findall(sentence)
        # The items of a list share their phrases, and working reuses its symbols, but no two items or lines are alike.
        is_suspect = sentence in sentences or (_circles(said) and not _FORMULA.search(sentence))
        sentences.add(sentence)
        for word in said:
            phrase = (*phrase[-2:], word)
            phrases[phrase] += 1
            if word not in known:
                known.add(word)
                worn = 0
            elif is_suspect and phrases[phrase] > 2 and not word.isdigit():
                worn += 1
            if worn >= _LOOP_LENGTH:
                return True
    return False


def _circles(said: Sequence[str]) -> bool:
    """Whether one sentence has the same three words three times."""
    return any(count > 2 for count in Counter(zip(said, said[1:], said[2:], strict=False)).values())


def _is_gibberish(prose: str, said: Sequence[str]) -> bool:
    """Broken characters, a handful of words in any order, or scraps of words and scripts thrown together."""
    broken = sum(character == "\ufffd" or unicodedata.category(character) == "Co" for character in prose)
    if broken > max(3, len(prose) / 20):
        return True
    is_plain_line = all(word.isalpha() and len(word) > 1 for word in said) and "\n" not in prose
    if is_plain_line and len(said) >= 16 and len({word.casefold() for word in said}) <= len(said) / 5:
        return True
    scraps = sum(bool(_GLUED.search(word)) for word in said)
    scripts = {unicodedata.name(word[0], "?").split()[0] for word in said if word.isalpha()}
    return scraps >= max(6, len(said) / 3) or (scraps >= 2 and len(scripts) >= 4)
