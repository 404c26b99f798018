"""Multiple choice: how choices are shown to the model, and in which order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from string import ascii_uppercase as LETTERS

# If this share of the right choices stands in one place, the place gives the answer away.
TELLING_SHARE = 0.9
_OF_THE_ABOVE = re.compile(r"(?i)\b(?:all|none|both|neither|any|either) of (?:the )?(?:above|these|preceding)\b")
_OF_LETTERS = re.compile(
    r"(?i)(?:(?:both|neither|either|only|options?|choices|answers) )*\(?[a-e]\)?(?:,? (?:and |n?or |& )?\(?[a-e]\)?)+"
    r"(?: only| are \w+)?\.?"
)


def listed(choices: Sequence[str]) -> str:
    return "\n".join(f"({letter}) {choice}" for letter, choice in zip(LETTERS, choices, strict=False))


def named(answer: str, choices: Sequence[str] | None) -> str:
    """An answer as it reads within a sentence: with its letter, if it is one of several choices."""
    return f"({LETTERS[choices.index(answer)]}) {answer.removesuffix('.')}" if choices else answer


def stand_in_one_place(questions: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Whether, over these (answer, choices), the right choice is nearly always at one position, or the last."""
    counts = Counter(choices.index(answer) for answer, choices in questions)
    counts[-1] = sum(choices[-1] == answer for answer, choices in questions)
    return len(questions) > 1 and max(counts.values()) >= TELLING_SHARE * len(questions)


def shuffled(choices: Sequence[str], draw: Callable[[str], float]) -> list[str]:
    """In the order of each choice's `draw`, with "None of the above" last. If a choice such as "Both A and B" names
    earlier ones by letter, or each is only its own letter, all keep their places."""
    names_letters = [bool(_OF_LETTERS.fullmatch(choice)) for choice in choices]
    are_letters = [choice.strip("()") for choice in choices] == list(LETTERS[: len(choices)])
    if are_letters or (any(names_letters) and not any(names_letters[:2])):
        return list(choices)
    return sorted(choices, key=lambda choice: 1.0 if _OF_THE_ABOVE.search(choice) else draw(choice))
