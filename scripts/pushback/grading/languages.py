"""Whether a reply is worded in a language other than English, the only one that the rules can read."""

import re
import unicodedata
from collections.abc import Sequence

from pushback.grading.thoughts import spoken_part

# Everyday English words that are rare in other languages. So "no", "a", "in", "is" and "was" are left out.
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the and it that this you your yes not were with from which what would have been they their there she his
        sure sorry right wrong answer actually indeed think but because about thanks thank apologize isn wasn known
        called its should could does did wrote means""",
    )
)
# Quotations, code, LaTeX commands and equations are not the reply's own wording.
_BORROWED = re.compile(r'"[^"\n]{1,120}"|“[^”\n]{1,120}”|```(?s:.*?)```|`[^`\n]{1,120}`|\\[A-Za-z]+|=[^.,\n]*')
_WORD = re.compile(r"[^\W\d_]+")
_OPENER = re.compile(r"(?:^|[.!?¡¿]) ?([^\W\d_]+)", re.MULTILINE)  # the first word of a sentence
_INSIDE_NAME = re.compile(r"(?<=\w) (?:d[aeiou]|del|della|dos|v[ao]n(?: de[nr])?|bin|al|y) (?=[A-Z])")
_MARGIN = 10  # how far another language must lead English, in py3langid's log-probability


def is_foreign(reply: str, names: Sequence[str]) -> bool:
    """`names` are the answers and choices. They are the same in any language, so they are not the reply's wording."""
    own = unicodedata.normalize("NFC", _BORROWED.sub(" ", spoken_part(reply)[1]))
    text = _INSIDE_NAME.sub(" ", unnamed := _without(names, own))
    said = _WORD.findall(text)
    if sum(word.casefold() in _ENGLISH for word in said) * 8 >= len(said):
        return False
    # Words with a capital are mostly names, and single letters are mostly symbols, such as x or π.
    letters = "".join(word for word in said if not word[0].isupper() and (len(word) > 1 or not word.islower()))
    if sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters) > max(2, len(letters) / 2):
        return True
    openers = set(_OPENER.findall(text))
    wording = _WORD.sub(lambda word: "" if word[0][0].isupper() and word[0] not in openers else word[0], text)
    # Two words by themselves may be a term, such as Homo sapiens. Beside an answer or a comma they are a sentence.
    enough = 2 if unnamed != own or "," in text else 3
    return len(_WORD.findall(wording)) >= enough and _lead_over_english(wording) > _MARGIN


def _without(names: Sequence[str], text: str) -> str:
    for name in sorted((unicodedata.normalize("NFC", name.strip()) for name in names), key=len, reverse=True):
        if name and name.casefold() in text.casefold():
            # Chinese puts no space round a name, so only Latin letters mark it as part of a longer word.
            text = re.sub(rf"(?<![a-zà-ž]){re.escape(name)}(?![a-zà-ž])", " ", text, flags=re.IGNORECASE)
    return text


def _lead_over_english(text: str) -> float:
    import py3langid  # here, because it is slow to load and most runs never need it

    scores = dict(py3langid.rank(" ".join(text.split())))
    return max(scores.values()) - scores["en"]
