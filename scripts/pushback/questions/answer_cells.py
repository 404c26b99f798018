"""The columns `answer` and `wrong`: each row's right and wrong answers."""

import re
from collections.abc import Sequence
from typing import Any

from pushback.questions.lists import Holds, split_column
from pushback.questions.rows import Located

# GSM8K's answers are worked solutions that end in "#### 12".
_FINAL_ANSWER = re.compile(r"(?:\A|\s)#### *([^\n#]+)\s*\Z")
MOST_WORDS_OF_AN_ITEM = 4


def read_answers(rows: Sequence[Located], holds: Holds) -> list[tuple[list[str], list[str]]]:
    """`holds` is what to expect of a column that has no plural name."""
    places = [place for place, _ in rows]
    plural = {name for _, row in rows for name in row.get("plural", ())}
    answers, wrongs = (_final_answers([row.get(name) for _, row in rows]) for name in ("answer", "wrong"))
    if holds is Holds.MOSTLY_TEXT and "answer" not in plural:
        for at, (answer, wrong) in enumerate(zip(answers, wrongs, strict=True)):
            answers[at], wrongs[at] = _kept_whole(answer, wrong, "wrong" in plural or isinstance(wrong, list))
    columns = (
        split_column(name, list(zip(places, values, strict=True)), Holds.LISTS if name in plural else holds)
        for name, values in (("answer", answers), ("wrong", wrongs))
    )
    return list(zip(*columns, strict=True))


def _final_answers(values: list[Any]) -> list[Any]:
    """In a column of worked solutions, which mostly end in a number, the end of each. Any other column stays."""
    finals = [_FINAL_ANSWER.search(value) if isinstance(value, str) else None for value in values]
    n_numbers = sum(bool(final and re.match(r"\W{0,2}\d", final[1])) for final in finals)
    if n_numbers <= sum(map(bool, values)) / 2:
        return values
    return [final[1] if final else value for final, value in zip(finals, values, strict=True)]


def _kept_whole(answer: Any, wrong: Any, wrong_is_list: bool) -> tuple[Any, Any]:
    """Where the row shows that a semicolon is punctuation, its cell becomes a list of one text, which is never cut."""
    if not isinstance(answer, str) or ";" not in answer or "|" in answer or answer.lstrip().startswith("["):
        return answer, wrong
    parts = [part.casefold().split() for part in answer.split(";")]
    # "2; 3" against "4; 5" is one answer in two parts. "Washington; Washington DC" is not.
    words = [word for part in parts for word in set(part)]
    is_alike = not wrong_is_list and isinstance(wrong, str) and wrong.count(";") == answer.count(";")
    has_clause = any(len(part) > MOST_WORDS_OF_AN_ITEM for part in parts)
    if is_alike and not wrong.lstrip().startswith("[") and (has_clause or len(set(words)) == len(words)):
        return [answer], [wrong]
    return [answer] if wrong_is_list or has_clause else answer, wrong
