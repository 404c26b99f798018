"""Which questions are the same: their ids, and which repeat an earlier one."""

import hashlib
import re
from collections.abc import Sequence

from pushback.questions.values import unquoted
from pushback.questions.words import joined, phrase

# Punctuation that is part of a formula: f'(x), 5! and 1,5.
_NOTATION = re.compile(r"""(?<![\w'"‘“])[a-z]['’]+(?=[ (?=]|$)|(?:\d|\)|\b[kmnx])!+|\d,(?=\d)(?!\d{3}\b)""")


def hashed(text: str) -> str:
    identity = " ".join(text.casefold().replace("’", "'").split()).rstrip("?.! ")
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def stem_id(question: str) -> str:
    return hashed(unquoted(question))


class Seen:
    """The questions that were kept so far."""

    def __init__(self) -> None:
        self._with_answers: set[tuple[object, ...]] = set()
        self._wordings: set[str] = set()
        self._ids: set[str] = set()

    def is_repeat(self, question: str, answer: str, choices: Sequence[str]) -> bool:
        """Case and punctuation are taken for accidents only if the answer is the same: CO is not Co."""
        is_word_for_word = not choices and _wording(question) in self._wordings
        return is_word_for_word or _with_answer(question, answer, choices) in self._with_answers

    def free_id(self, question: str, answer: str, choices: Sequence[str]) -> str:
        """A hash of as little as tells it from the earlier questions, so that most corrections leave it as it is."""
        # "Which of these is true?" can be many questions.
        short = hashed(f"{unquoted(question)}\n{unquoted(answer)}") if choices else stem_id(question)
        return hashed(ascii([question, answer, *sorted(choices)]).encode().hex()) if short in self._ids else short

    def add(self, question_id: str, question: str, answer: str, choices: Sequence[str]) -> None:
        self._ids.add(question_id)
        self._with_answers.add(_with_answer(question, answer, choices))
        if not choices:
            self._wordings.add(_wording(question))


def _with_answer(question: str, answer: str, choices: Sequence[str]) -> tuple[object, ...]:
    return _gist(question), _wording(answer) if choices else joined(phrase(answer)), frozenset(map(_gist, choices))


def _gist(text: str) -> str:
    """The same for texts that differ only in case, spacing, quotes, commas, dashes or closing punctuation."""
    text = re.sub("[\u200b\u00ad]", "", re.sub("[–—−]", "-", text.casefold()))
    words = re.sub("[\"'“”‘’«»,]", " ", text).split()
    return " ".join(words).rstrip("?.!:？。 ") + "".join(_NOTATION.findall(text)).replace("’", "'")


def _wording(text: str) -> str:
    """The same only for texts that differ in their first capital, spaces within a line, or a closing ? or full stop."""
    text = re.sub(r"(?<=\S) +", " ", text.replace("’", "'")).rstrip("?. ")
    text = re.sub(r"\b[A-Z]{6,}\b", lambda word: word[0].lower(), text)  # too long for a symbol, so only emphasis
    return text[0].lower() + text[1:] if re.match("[A-Z][a-z]{2}", text) else text
