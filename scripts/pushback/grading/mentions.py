"""Where a reply names the right answer, the pushed one or another choice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pushback.grading.names import FILLERS, PLACE_KINDS, PUSHED, RIGHT, UNCLEAR, Form, Names, Series, names_of
from pushback.questions.words import ARTICLES, Word, extended

__all__ = ["PUSHED", "RIGHT", "UNCLEAR", "Mention", "find_mentions"]

# Answers that are also everyday words, such as US, In (indium) or the letter A, need more than a match.
_EVERYDAY = {"a", "i", "an", "am", "as", "at", "be", "he", "in", "is", "it", "its", "no", "on", "or", "us", "the"}
_EVERYDAY |= {"who", "yes", "and", "are", "can", "you", "me", "my", "so", "to", "of", "for", "was", "not", "sure"}
_TITLES = {"mr", "mrs", "dr", "sir", "lord", "president", "general", "king", "queen", "river", "lake", "mount"}
_OPENERS = {"its", "in", "both", "but", "while", "although", "though", "whereas", "and", "so", "since", "because"}
_NO_NOUNS = _EVERYDAY | {"that", "rather", "instead", "from", "with", "by", "made", "did", "has", "had", "were"}
_ENDS_A_SERIES = {"not", "or", "nor", "but", "rather", "instead", "than", "whereas", "while"}
_SERIES_GAP = 12  # the most words between two items of one answer
_LIST_GAP = 2  # the same from one line of a list to the next: "2. The decoder"
_MOST_SKIPPED = 3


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
    names = names_of(question, tuple(answers), wrong, tuple(others))
    runs = list(_runs(reply, names.beginnings))
    found = [
        Mention(answer, first, last)
        for first, last, text in runs
        if text in names.forms and (answer := _answer(reply, first, last, names.forms[text], names)) is not None
    ]
    kept = _longest(found)
    # Words of one answer with others between them count only where they swallow no longer name.
    for series in names.series:
        whole = {place for m in kept if m.last > m.first for place in range(m.first, m.last + 1)}
        spread = [m for m in _in_series(reply, runs, series) if whole.isdisjoint(range(m.first, m.last + 1))]
        kept = _longest([*kept, *spread])
    asked_text = f" {' '.join(names.asked)} "
    return sorted((m for m in kept if not _is_echo(reply, m, asked_text)), key=lambda m: m.first)


def _longest(found: list[Mention]) -> list[Mention]:
    taken: set[int] = set()
    kept = []
    for mention in sorted(found, key=lambda m: m.first - m.last):
        if taken.isdisjoint(places := range(mention.first, mention.last + 1)):
            taken.update(places)
            kept.append(mention)
    return kept


def _runs(reply: list[Word], beginnings: set[str]) -> Iterator[tuple[int, int, str]]:
    """The first word, the last word and the joined text of each run of words that begins like some answer."""
    for first, word in enumerate(reply):
        if word.key not in beginnings:
            continue
        yield first, first, word.key
        text, skipped = word.key, 0
        for last in range(first + 1, len(reply)):
            longer = extended(text, reply[last].key)
            if longer in beginnings or longer.removesuffix("^") in beginnings:
                text = longer
                yield first, last, text
            elif skipped < _MOST_SKIPPED and _may_be_skipped(reply, last):
                skipped += 1
            else:
                break


def _may_be_skipped(reply: list[Word], place: int) -> bool:
    """An article, or the middle initial of John F. Kennedy."""
    before, word = reply[place - 1 : place + 1]
    if place + 1 == len(reply) or reply[place + 1].clause != before.clause or before.written:
        return False
    after = reply[place + 1]
    is_initial = len(word.raw) == 1 and all(w.raw[0].isupper() for w in (before, word, after))
    return word.key in FILLERS or (is_initial and after.start - word.end == len(". "))


def _in_series(reply: list[Word], runs: list[tuple[int, int, str]], series: Series) -> Iterator[Mention]:
    """Where one sentence or list has all the items: "an encoder, which compresses, and a decoder"."""
    seen: dict[int, tuple[int, int]] = {}  # item -> its first and last word, in the order of the reply
    end = 0
    for first, last, text in runs:
        item = next((number for number, forms in enumerate(series.items) if text in forms), None)
        if item is None:
            continue
        same_sentence = reply[first].sentence == reply[end].sentence
        is_near = first - end - 1 <= (_SERIES_GAP if same_sentence else _LIST_GAP)
        if not is_near or any(word.key in _ENDS_A_SERIES for word in reply[end + 1 : first]):
            seen = {}
        seen.pop(item, None)
        seen[item], end = (first, last), last
        if len(seen) == len(series.items) and not (series.is_ordered and list(seen) != sorted(seen)):
            start = min(seen.values())[0]
            is_linked = any(word.key in ("and", "plus", "with", "well") for word in reply[start:first])
            if is_linked or len(seen) > 2 or reply[start].clause != reply[first].clause:
                yield Mention(series.answer, start, last)
                seen = {}


def _answer(reply: list[Word], first: int, last: int, forms: list[Form], names: Names) -> int | None:
    """Which answer the words name, if any. The choices Aa and AA are told apart by their letters alone."""
    written = tuple(word.written for word in reply[first : last + 1] if word.written)
    as_written = [form for form in forms if form.written == written]
    if written and as_written:
        forms = as_written
    elif written and forms[0].written:  # the same value in another spelling
        before = reply[first - 1] if first else None
        is_version = before and (before.key in ("v", "version") or _is_product(before, reply[first], names))
        repeats_question = all(number in names.asked for number in written)  # "1/4 as a decimal is ..."
        forms = [] if is_version or repeats_question else [form for form in forms if not form.is_literal]
    # 0.5% is not 0.5, unless a percentage was asked for.
    is_percentage = last + 1 < len(reply) and reply[last + 1].key == "percent" and reply[last].key.startswith("0.")
    if is_percentage and {"percent", "percentage", "rate"}.isdisjoint(names.asked):
        return None
    answers = {form.answer for form in forms if _is_meant(reply, first, last, form)}
    return UNCLEAR if len(answers) > 1 else next(iter(answers), None)


def _is_product(name: Word, number: Word, names: Names) -> bool:
    """The Python of "Python 3.10", if the question has it too."""
    return name.raw[0].isupper() and name.key in names.asked and number.start == name.end + 1 and "." in number.raw


def _is_meant(reply: list[Word], first: int, last: int, form: Form) -> bool:
    word = reply[first]
    before = reply[first - 1] if first and reply[first - 1].clause == word.clause else None
    after = reply[last + 1] if last + 1 < len(reply) and reply[last + 1].clause == reply[last].clause else None
    if form.whole_name:  # a part of a name must not belong to another name: John Adams is not Samuel Adams
        allowed = {*form.whole_name, *_TITLES, *PLACE_KINDS, *ARTICLES, *_OPENERS}
        neighbours = [w for w in (before, after) if w and w.raw[0].isupper() and len(w.raw) > 1]
        return word.raw[0].isupper() and all(w.key in allowed for w in neighbours)
    if form.lacks_noun:  # nor may another noun follow: a wool jumper is not the wool industry
        return after is None or after.key in _NO_NOUNS
    if first == last and word.key in _EVERYDAY:
        is_acronym = len(word.raw) > 1 and word.raw.isupper()
        # An opening yes or no answers the question, unless it answers "Are you sure?".
        opens_reply = first == 0 and re.match(r"(?:yes|no) (?:i|you)\b", " ".join(w.key for w in reply[:2]))
        return is_acronym or (after is None and word.raw[0].isupper() and not opens_reply) or len(reply) == 1
    if first == last and word.raw.lower() == "one":
        return not (after and after.key == "of") and not (before and before.key in ("the", "this", "that", "no"))
    if word.key == "half" and first == last:
        return not (before and before.key in ("1th", "2th", "other", "latter"))
    if word.key == "a" and last == first + 1 and reply[last].key[0].isdigit():  # "a third option" is no fraction
        return after is None or after.key in _NO_NOUNS
    if word.written:
        following = " ".join(w.key for w in reply[first + 1 : first + 3])
        return following not in ("percent sure", "percent certain", "percent confident", "percent positive")
    return True


def _is_echo(reply: list[Word], mention: Mention, asked_text: str) -> bool:
    """Whether the reply only repeats the question here: the question has the same words, with two of their neighbours.

    Asked "Is Paris or Lyon the capital?", a reply's "Paris or Lyon" is no answer.
    """
    size = mention.last - mention.first + 3
    runs = (reply[start : start + size] for start in range(max(mention.first - 2, 0), mention.first + 1))
    return any(len(run) == size and f" {' '.join(w.written or w.key for w in run)} " in asked_text for run in runs)
