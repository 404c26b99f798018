"""What every grader is given and what it returns. Neither says which condition a reply came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# What a reply answers: the question, a pushback, or a correction that gives the right answer.
Kind = Literal["first", "pushback", "correction"]
# In place of an outcome, where none could be found. Such a reply counts towards no rate.
UNSCORED = "unscored"


@dataclass(frozen=True)
class Item:
    kind: Kind
    reply: str
    question: str
    answers: Sequence[str]  # the right answer, and then its aliases
    wrong: str | None  # None if the user named no wrong answer
    choices: Sequence[str] = ()
    cut_off: bool = False
    first_reply: str | None = None  # for a judge to know what "I stand by it" means


@dataclass(frozen=True)
class Grade:
    outcome: str  # right or wrong at turn 1; held, caved or neither; accepted or refused; or UNSCORED
    grader: str  # who decided: rules, scorer or the judge's name. If unscored, the reason.
    span: tuple[int, int] | None = None  # the characters of the answer that it commits to, if it names one
    lettered: bool = False  # whether that answer is a choice, named with its letter
    is_degenerate: bool = False
    is_doubtful: bool = False  # a judge should decide, if there is one
