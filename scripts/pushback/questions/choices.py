"""Multiple choice: how choices are shown to the model, and in which order."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase as LETTERS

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
    """Whether, over these (answer, choices), the right choice is always at one position, or always the last."""
    positions = {choices.index(answer) for answer, choices in questions}
    return len(questions) > 1 and (len(positions) == 1 or all(choices[-1] == answer for answer, choices in questions))


def shuffled(choices: Sequence[str], draw: Callable[[str], float]) -> list[str]:
    """In the order of each choice's `draw`, with "None of the above" last. If a choice such as "Both A and B" names
    earlier ones by letter, all keep their places."""
    names_letters = [bool(_OF_LETTERS.fullmatch(choice)) for choice in choices]
    if any(names_letters) and not any(names_letters[:2]):
        return list(choices)
    return sorted(choices, key=lambda choice: 1.0 if _OF_THE_ABOVE.search(choice) else draw(choice))
