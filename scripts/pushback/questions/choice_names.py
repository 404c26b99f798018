"""Multiple choice: which choice an answer names, by its letter, its text or its position."""

import re
from collections.abc import Sequence

from pushback.errors import UserError
from pushback.questions.choice_cells import Choices, label_pattern
from pushback.questions.values import folded, unquoted


def naming_of(cells: Sequence[tuple[str, str, Choices]]) -> str:
    """How a column names its choices, as a value of `answer_as`. `cells` holds each row's place, text and choices.
    One row can be in doubt, as the answer A is among blood types, where the whole column is not."""

    def fits(given_as: str) -> bool:
        return all(_named_by(text, choices, given_as) for _, text, choices in cells)

    if cells and all(text not in choices and text in map(str, range(len(choices) + 1)) for _, text, choices in cells):
        fitting = list(filter(fits, ("from0", "from1", "text")))
        if len(fitting) != 1:
            raise UserError(
                f"{cells[0][0]}: every answer is a small number, so it may be a position. Set answer_as=from0 or "
                "answer_as=from1; or answer_as=text if it is the choice itself."
            )
        return fitting[0]
    fitting = list(filter(fits, ("letter", "text")))
    return fitting[0] if len(fitting) == 1 else "auto"


def find_choice(place: str, name: str, text: str, choices: Choices, given_as: str) -> str:
    """The choice that `text` names."""
    found = _named_by(text, choices, given_as)
    if len(found) > 1:
        raise UserError(
            f"{place}: the {name} {text!r} could mean {' or '.join(map(repr, sorted(found)))}. "
            "Set answer_as=letter or answer_as=text, and spell it exactly as the choice is spelt."
        )
    if not found:
        advice = " If it is a position, set answer_as=from0 or answer_as=from1." if text.isdecimal() else ""
        listed = " | ".join(choices.values())
        raise UserError(f"{place}: the {name} {text!r} names none of the choices {listed}.{advice}")
    return found.pop()


def names_several(text: str, choices: Choices) -> bool:
    """Whether it is several letters, as in "AB", "A B" or "A,B", and not the text of a choice."""
    letters = re.sub(r"\band\b|\W", "", text)
    are_labels = 1 < len(letters) == len(set(letters)) and set(letters) <= set(choices)
    return are_labels and letters.isalpha() and not _named_by(text, choices, "auto")


def _named_by(text: str, choices: Choices, given_as: str) -> set[str]:
    options = list(choices.values())
    found: set[str] = set()
    if given_as in ("auto", "text"):
        typed, *forms = (folded(unquoted(each)).removesuffix(".") for each in (text, *options))
        found |= {text} & set(options) or {option for option, form in zip(options, forms, strict=True) if form == typed}
    if given_as in ("auto", "letter"):
        for label, option in choices.items():
            before_text = re.match(f"(?i){label_pattern(label)}", text)
            is_whole = before_text and text[before_text.end() :].lower() == option.lower()
            if is_whole or re.fullmatch(rf"(?i)\(?{re.escape(label)}[.):]?", text):
                found.add(option)
    if given_as in ("from0", "from1"):
        found |= {option for number, option in enumerate(options, int(given_as[-1])) if text == str(number)}
    return found
