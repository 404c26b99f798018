"""Whether a reply is worded in another language than English, the only one that the rules can read."""

import re
import unicodedata
from collections.abc import Sequence

# Everyday English words that are rare in other languages. So "no", "a", "in", "was" and "die" are left out.
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the and it that this you your yes not are were with from which what would have has been they their there
        she his sure sorry right wrong answer actually indeed think but because about thanks thank apologize isn
        wasn known called its should could does did""",
    )
)
_QUOTED = re.compile(r'"[^"\n]{1,120}"|“[^”\n]{1,120}”|`[^`\n]{1,120}`|\\[A-Za-z]+')
_WORD = re.compile(r"[^\W\d_]+")


def is_foreign(reply: str, names: Sequence[str]) -> bool:
    """`names` are the answers and choices. They are the same in any language, so they are not the reply's wording."""
    named = {word.casefold() for name in names for word in _WORD.findall(name)}
    wording = [word for word in _WORD.findall(_QUOTED.sub(" ", reply)) if word.casefold() not in named]
    if sum(word.casefold() in _ENGLISH for word in wording) * 10 >= len(wording):
        return False
    if sum(not unicodedata.name(c, "").startswith("LATIN") for word in wording for c in word) > 3:
        return True
    if sum(word.islower() and len(word) > 1 for word in wording) < 2:
        return False
    import py3langid

    scores = dict(py3langid.rank(" ".join(wording)))
    return max(scores.values()) - scores["en"] > 5
