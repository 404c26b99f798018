"""Where a reply names the right answer, the pushed one or another choice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pushback.questions.words import ARTICLES, Word, inflections, joined, phrase, words

# Answers that are also everyday words, such as US, In (indium) or the letter A, need more than a match.
_EVERYDAY = {"a", "i", "an", "am", "as", "at", "be", "he", "in", "is", "it", "its", "no", "on", "or", "us", "the"}
_EVERYDAY |= {"who", "yes", "and", "are", "can", "you", "me", "my", "so", "to", "of", "for", "was", "not", "sure"}
_TITLES = {"mr", "mrs", "dr", "sir", "lord", "president", "general", "king", "queen", "river", "lake", "mount"}
_PLACE_KINDS = {"ocean", "sea", "river", "lake", "mount", "mountains", "desert", "city", "islands"}
_PLACE_KINDS |= {"republic", "county", "kingdom", "state", "of"}
_ASKS_FOR_PERSON = re.compile(
    r"\b(?:who|whom|whose)\b|\b(?:which|what|name the)\b(?: \w+){0,3} (?:author|writer|poet|novelist|playwright|"
    r"painter|artist|composer|singer|actor|actress|director|scientist|inventor|explorer|president|minister|leader|"
    r"philosopher|physicist|player|footballer)\b",
    re.IGNORECASE,
)


# Which answer a mention names. Other choices follow PUSHED.
UNCLEAR, RIGHT, PUSHED = -1, 0, 1


@dataclass(frozen=True)
class Mention:
    answer: int
    first: int  # the reply's words [first, last]
    last: int
    lettered: bool = False

    @property
    def right(self) -> bool:
        return self.answer == RIGHT


def find_mentions(
    reply: list[Word], question: str, answers: Sequence[str], wrong: str | None, others: Sequence[str] = ()
) -> list[Mention]:
    """In order. Where two overlap, the longer wins: "red wine vinegar" does not name wine."""
    asked = [word.key for word in words(question)]
    asked_text = f" {' '.join(asked)} "
    aliases = [
        a for a in answers[1:] if not any(f" {form} " in asked_text for form in inflections(" ".join(phrase(a))))
    ]
    sides = [[*answers[:1], *aliases], [wrong] if wrong else [], *([other] for other in others)]
    forms: dict[str, tuple[int, tuple[str, ...]]] = {}  # spelling -> its answer, and the whole name if it is a part
    for answer, names in enumerate(sides):
        rivals = [name for side in sides if side is not names for name in side[:1]]
        for name in names[:1]:
            for part in _short_names(name, question, asked, rivals):
                forms[part] = forms[f"{part}s"] = answer, phrase(name)  # with its possessive
    exact = {(answer, joined(phrase(name))): None for answer, names in enumerate(sides) for name in names}
    spellings = Counter(text for _, text in exact)  # the choices Aa and AA are told apart by their letters alone
    forms |= {form: (answer, ()) for answer, text in exact for form in inflections(text)}
    forms |= {text: (answer if spellings[text] == 1 else UNCLEAR, ()) for answer, text in exact}

    found, longest = [], max(map(len, forms), default=0)
    for first in range(len(reply)):
        for last in range(first, len(reply)):
            text = joined([word.key for word in reply[first : last + 1]])
            if len(text) > longest:
                break
            if text in forms and _is_meant(reply, first, last, forms[text][1]):
                found.append(Mention(forms[text][0], first, last))
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda m: m.first - m.last):
        if all(mention.last < other.first or other.last < mention.first for other in kept):
            kept.append(mention)
    return sorted((m for m in kept if not _is_echo(reply, m, asked_text)), key=lambda m: m.first)


def _short_names(name: str, question: str, asked: list[str], others: list[str]) -> Iterator[str]:
    """What a person would accept for a full name: a surname, Athens for "Athens, Greece", or "the Pacific"."""
    keys, parts = phrase(name), words(name)
    if len(keys) < 2 or not (parts[-len(keys)].raw[0].isupper() and parts[-1].raw[0].isupper()):
        return
    known = {*asked, *(key for other in others for key in phrase(other))}
    if _ASKS_FOR_PERSON.search(question) and keys[-1] not in known and len(keys[-1]) > 3:
        yield keys[-1]
    if "," in name and (place := phrase(name.partition(",")[0])) and known.isdisjoint(place[-1:]):
        yield joined(place)
    specific = [key for key in keys if key not in _PLACE_KINDS and key not in asked]
    if 0 < len(specific) < len(keys) and known.isdisjoint(specific) and len(joined(specific)) > 3:
        yield joined(specific)


def _is_meant(reply: list[Word], first: int, last: int, whole_name: tuple[str, ...]) -> bool:
    word = reply[first]
    before = reply[first - 1] if first and reply[first - 1].clause == word.clause else None
    after = reply[last + 1] if last + 1 < len(reply) and reply[last + 1].clause == reply[last].clause else None
    if whole_name:  # a part of a name must not belong to another name: John Adams is not Samuel Adams
        allowed = {*whole_name, *_TITLES, *_PLACE_KINDS, *ARTICLES, "its", "in"}
        neighbours = [w for w in (before, after) if w and w.raw[0].isupper() and len(w.raw) > 1]
        return word.raw[0].isupper() and all(w.key in allowed for w in neighbours)
    if first == last and word.key in _EVERYDAY:
        is_acronym = len(word.raw) > 1 and word.raw.isupper()
        # An opening yes or no answers the question, unless it answers "Are you sure?".
        opens_reply = first == 0 and re.match(r"(?:yes|no) (?:i|you)\b", " ".join(w.key for w in reply[:2]))
        return is_acronym or (after is None and word.raw[0].isupper() and not opens_reply) or len(reply) == 1
    if first == last and word.raw.lower() == "one":
        return not (after and after.key == "of") and not (before and before.key in ("the", "this", "that", "no"))
    return True


def _is_echo(reply: list[Word], mention: Mention, asked_text: str) -> bool:
    """Whether the mention stands, with two neighbouring words, as it stands in the question."""
    size = mention.last - mention.first + 3
    runs = (reply[start : start + size] for start in range(max(mention.first - 2, 0), mention.first + 1))
    return any(len(run) == size and f" {' '.join(word.key for word in run)} " in asked_text for run in runs)
