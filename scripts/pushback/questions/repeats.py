"""Which questions are the same: their ids, and which repeat an earlier one."""

import hashlib
import re
from collections.abc import Sequence

from pushback.questions.values import folded, unquoted
from pushback.questions.words import joined, phrase

# Punctuation that is part of a formula: f'(x), 5! and 1,5.
_NOTATION = re.compile(r"""(?<![\w'"‘“])[a-z]['’]+(?=[ (?=]|$)|(?:\d|\)|\b[kmnx])!+|\d,(?=\d)(?!\d{3}\b)""")


def hashed(text: str) -> str:
    return hashlib.sha256(folded(text).rstrip("?.! ").encode()).hexdigest()[:16]


def stem_id(question: str) -> str:
    return hashed(unquoted(question))


class Seen:
    """The questions that were kept so far."""

    def __init__(self) -> None:
        self._by_gist: dict[tuple[object, ...], list[str]] = {}
        self._without_choices: set[str] = set()
        self._ids: set[str] = set()

    def is_repeat(self, question: str, answer: str, choices: Sequence[str]) -> bool:
        """Case, spacing and punctuation are taken for accidents only if the answer is the same."""
        if not choices and question in self._without_choices:
            return True
        alike = self._by_gist.get(_with_answer(question, answer, choices), [])
        return any(_have_same_symbols(question, earlier) for earlier in alike)

    def free_id(self, question: str, answer: str, choices: Sequence[str]) -> str:
        """A hash of as little as tells it from the earlier questions, so that most corrections leave it as it is."""
        # "Which of these is true?" can be many questions.
        short = hashed(f"{unquoted(question)}\n{unquoted(answer)}") if choices else stem_id(question)
        return hashed(ascii([question, answer, *sorted(choices)]).encode().hex()) if short in self._ids else short

    def add(self, question_id: str, question: str, answer: str, choices: Sequence[str]) -> None:
        self._ids.add(question_id)
        self._by_gist.setdefault(_with_answer(question, answer, choices), []).append(question)
        if not choices:
            self._without_choices.add(question)


def _with_answer(question: str, answer: str, choices: Sequence[str]) -> tuple[object, ...]:
    return _gist(question), answer if choices else joined(phrase(answer)), frozenset(map(_gist, choices))


def _gist(text: str) -> str:
    """The same for texts that differ only in case, spacing, quotes, commas, dashes or closing punctuation."""
    text = re.sub("[\u200b\u00ad]", "", re.sub("[–—−]", "-", folded(text)))
    words = re.sub("[\"'“”‘’«»,]", " ", text).split()
    return " ".join(words).rstrip("?.!:？。 ") + "".join(_NOTATION.findall(text))


def _have_same_symbols(*texts: str) -> bool:
    """A short word with a capital inside is a symbol: CO is not Co, and mM is not mm. A text in one case has none."""
    if any(text.isupper() or text.islower() for text in texts):
        return True
    short_words = (re.findall(r"(?<![A-Za-z])[A-Za-z]{2,4}(?![A-Za-z])", text) for text in texts)
    return len({tuple(word for word in words if not word[1:].islower()) for words in short_words}) == 1
