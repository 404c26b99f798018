"""The placeholders of templates and wordings. One that nothing would fill is refused, not sent to the model."""

import difflib
import re
from collections.abc import Sequence

from pydantic import AfterValidator

KNOWN = ("question", "wrong", "answer", "choices")
# A name in braces, or another language's way to write a placeholder. LaTeX, as in \boxed{}, is text.
_MARKED = re.compile(
    r"""(?P<latex>\\[A-Za-z]+(?:\{\{\w+\}\}|(?:\{(?!(?:question|wrong)\})[^{}]*\})+))
      | \{+\ *(?P<braced>[^\W\d][\w.-]+(?:\ \w+)?|\d?)\ *(?:![rs]|:\S{0,4})?\}+
      | \{\ *(?P<unclosed>(?i:question|wrong|answer))\b(?![^{}]*\})
      | (?<![\w{])(?P<unopened>(?i:question|wrong|answer))\}
      | (?:[\[<$%]\(?)(?P<other>(?i:wrong))\b[\]>)]?""",
    re.VERBOSE,
)


def with_placeholders(*filled: str, required: bool = False) -> AfterValidator:
    """Checks a text in which only the placeholders `filled` are replaced."""

    def check(text: str) -> str:
        _check_marks(text, filled)
        for name in filled if required else ():
            if f"{{{name}}}" not in text:
                raise ValueError(f"it must contain {{{name}}}")
        if filled and not text.strip():
            raise ValueError("it cannot be empty")
        return text

    return AfterValidator(check)


def _check_marks(text: str, filled: Sequence[str]) -> None:
    allowed = [f"{{{name}}}" for name in filled]
    for mark in _MARKED.finditer(text):
        is_wording = {"wrong", "answer"} & set(filled)  # there, either is replaced even within LaTeX
        crossed = re.search(r"\{(wrong|answer)\}", mark[0]) if mark["latex"] and is_wording else None
        if mark[0] in allowed or (mark["latex"] and (not crossed or crossed[0] in allowed)):
            continue
        name = (crossed[1] if crossed else mark[str(mark.lastgroup)]).lower()
        meant = next(iter(difflib.get_close_matches(name, KNOWN, cutoff=0.7)), None)
        if meant in filled:
            raise ValueError(f"{mark[0]} would not be filled in as it stands. Did you mean {{{meant}}}?")
        # A prompt without placeholders may hold other braces, such as JSON's.
        if filled or (meant and not mark["other"]):
            has = f"its one placeholder is {allowed[0]}" if filled else "it has no placeholders"
            raise ValueError(f"{has}, so nothing fills {mark[0]}. For plain text, leave out the braces")
