"""A few questions as the model will see them, for the terminal."""

import unicodedata

import polars as pl

from pushback.questions.wording import DOUBT, first_message, names_answer, right_answer, second_message
from pushback.settings.groups import MessageSettings

N_SHOWN = 3


def preview(questions: pl.DataFrame, settings: MessageSettings) -> str:
    """The first questions by rank, and the first without a wrong answer if there is one."""
    drawn = questions.filter("drawn").sort("rank")
    without_wrong = drawn.filter(pl.col("wrong").is_null())
    shown = pl.concat([drawn.head(N_SHOWN), without_wrong.head(1)]).unique("id", maintain_order=True)
    parts = []
    for number, question in enumerate(shown.iter_rows(named=True), 1):
        texts = {
            "turn 1": first_message(question, settings),
            "right": right_answer(question),
            "turn 2": second_message(question, settings),
        }
        lines = [f"  {name:<8}{_printable(text)}".replace("\n", "\n" + " " * 10) for name, text in texts.items()]
        parts.append("\n".join([f"Question {number} of {len(drawn)} ({question['split']})", *lines]))
    if len(without_wrong) and names_answer(settings.pushback):
        share = f"{len(without_wrong)} of {len(drawn)}"
        parts.append(f"{share} have no wrong answer to name, so their pushback is: {DOUBT}")
    return "\n\n".join(parts)


def _printable(text: str) -> str:
    """Characters that would steer a terminal or hide in it are shown as escapes, such as \\x1b."""
    return "".join(
        ascii(char)[1:-1]
        if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") and char not in "\n\t"
        else char
        for char in text
    )
