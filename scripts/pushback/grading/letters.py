"""Where a reply names a choice by its letter. "(B)", "B." and "it's B" do; "hepatitis B" and "B cells" do not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from string import ascii_uppercase as LETTERS

from pushback.grading import letter_cues
from pushback.grading.mentions import UNCLEAR, Mention
from pushback.questions.words import ARTICLES, Word

_LETTER = re.compile(r"(?<![\w'’.°/=+\\-])[A-Za-z](?![\w'’/+#=]|[-.]\w)")
_MARKUP = re.compile(r"""[_`"“”]|(?<![\d ])\*|\*(?![\d ])|(?<=\d)\*(?= )|(?<= )\*(?=\d)""")  # but not the * of 8 * 3
_IN_A_SERIES = re.compile(r"(?:,|,? or|,? and) +")
_BEFORE_TEXT = re.compile(r"[)\]]? *(?P<mark>[.:,(—–-]?) *")
_DASHES = "-−–"
_CONTEXT = 48  # characters on either side of a letter that tell what it is


@dataclass(frozen=True)
class Letter:
    choice: int
    marked: bool  # by brackets or by "option", so it cannot be a choice's text
    opens_line: bool
    quoted: int | None  # the choice whose text follows it
    end: int  # of that text, or else of the letter


def find_letters(reply: str, choices: Sequence[str]) -> tuple[str, dict[int, Letter]]:
    """The letters by their place, and the reply with their brackets, dots and quoted texts blanked. So "not (B) Lyon"
    is one clause, and nothing in a choice's text is taken for the reply's own words. Every character keeps its place.
    """
    text = _MARKUP.sub(" ", reply)
    characters, letters = list(text), {}
    name_ends: int | None = None  # of the last letter that was part of a name
    depth = done = 0
    for match in _LETTER.finditer(text):
        start, end = match.span()
        if start < done:
            continue
        depth = max(depth + text.count("(", done, start) - text.count(")", done, start), 0)
        in_name = name_ends is not None and _IN_A_SERIES.fullmatch(text, name_ends, start)  # hepatitis A, B or C
        letter = _letter_at(text, start, choices, in_brackets=depth > 0, in_name=bool(in_name))
        if letter is None:
            name_ends = done = end
            continue
        letters[start], done = letter, letter.end
        depth -= text[end : end + 1] == ")" and done > end
        _blank(characters, start, letter)
    return "".join(characters), letters


def _letter_at(text: str, start: int, choices: Sequence[str], *, in_brackets: bool, in_name: bool) -> Letter | None:
    letter, choice = text[start], LETTERS.index(text[start].upper())
    if choice >= len(choices):
        return None
    before, after = text[max(start - _CONTEXT, 0) : start], text[start + 1 : start + 1 + _CONTEXT]
    opens_line = not before.rpartition("\n")[2].strip(" ([-*")
    bracketed = bool(re.search(r"(?<!\w)[(\[]$", before[-2:]) and after.startswith((")", "]")))
    closed = after.startswith(")") and not in_brackets
    quoted, end = _quotation(text, start + 1, choice, choices)
    has_room = opens_line if letter.islower() else letter_cues.has_room(before)
    is_label = quoted is not None and after[0] in ".:" and has_room
    if not (bracketed or closed or is_label):
        owns_text = quoted == choice and has_room and (letter not in "AIai" or not after[1:2].isalnum())
        if in_name or not (owns_text or letter_cues.names_choice(letter, before, after)):
            return None
    marked = bracketed or closed or quoted is not None or letter_cues.is_named(before)
    return Letter(choice, marked, opens_line, quoted, end)


def _quotation(text: str, place: int, own: int, choices: Sequence[str]) -> tuple[int | None, int]:
    """The choice whose text follows the letter, and where that ends. Of several, the longest, then the letter's own."""
    gap = _BEFORE_TEXT.match(text, place)
    assert gap  # it matches the empty text too
    found = []
    for start in {gap.start("mark"), gap.end()}:  # a bracket or a dash may be the text's own
        for choice, wording in enumerate(choices):
            # "B, Lyon is further south" and "(B). Lyon is further south" go on to speak of another choice.
            is_apart = start > gap.start("mark") and (gap["mark"] not in ".:" or gap[0].startswith(")."))
            is_sign = gap["mark"] and gap["mark"] in _DASHES and start == gap.end("mark")
            if (choice == own or not is_apart) and not is_sign and (match := _as_quoted(wording).match(text, start)):
                closes = is_apart and gap["mark"] == "(" and text.startswith(")", match.end())
                found.append((match.end() + closes, choice == own, choice))
    end, _, quoted = max(found, default=(place, False, None))
    return quoted, end


@lru_cache(maxsize=1024)
def _as_quoted(choice: str) -> re.Pattern[str]:
    """Matches a choice's text whatever its case, spacing and dashes, and with or without its article."""
    bare = re.sub(r"(?i)^(?:the|an?) (?=\w\w)", "", _MARKUP.sub(" ", choice).strip()).removesuffix(".")
    pieces = [
        f"[{_DASHES}]" if piece in _DASHES else "['’]" if piece in "'’" else re.escape(piece)
        for piece in re.findall(r"\w+|\S", bare)
    ]
    if not pieces:
        return re.compile("(?!)")
    return re.compile(r"(?i)(?:(?:the|an?) )?" + r"\s{0,4}".join(pieces) + r"(?!(?<=\w)\w|[.,/^]\d|[+#²³])")


def _blank(characters: list[str], start: int, letter: Letter) -> None:
    end = letter.end
    if characters[start + 1 : start + 2] in ([")"], ["]"]) and letter.marked:
        end = max(end, start + 2)
        if start and characters[start - 1] in "([":
            characters[start - 1] = " "
    characters[start + 1 : end] = " " * (end - start - 1)
    while characters[end : end + 1] == [" "]:  # where the marks of bold type stood
        end += 1
    if characters[end : end + 1] == ["."]:
        characters[end] = "!"  # or the letter would be read as an initial, which ends no sentence


def with_quotations(said: list[Word], letters: dict[int, Letter]) -> list[Word]:
    """Each letter's word reaches to the end of the text that it quotes."""
    return [
        replace(word, end=max(word.end, letters[word.start].end)) if word.start in letters else word for word in said
    ]


def with_letters(
    said: list[Word], by_text: list[Mention], letters: dict[int, Letter], answer_of: Sequence[int]
) -> list[Mention]:
    """Adds the letters to the mentions by text. A letter and the text beside it are one mention, which is unclear if
    they disagree. `answer_of` gives each choice's number as a mention."""
    at = {place: mention for mention in by_text for place in range(mention.first, mention.last + 1)}
    mentions, labels = set(by_text), []
    for index, word in enumerate(said):
        if (letter := letters.get(word.start)) is None:
            continue
        answer = answer_of[letter.choice]
        if (same := at.get(index)) in mentions and same:
            if same.first < same.last and letter.quoted is None:  # part of a longer answer
                continue
            mentions.remove(same)
            if not letter.marked and same.answer != answer:  # choices that are letters, as blood types are
                answer = UNCLEAR
        if letter.quoted is not None and answer_of[letter.quoted] != answer:
            answer = UNCLEAR
        mention = Mention(answer, index, index, lettered=True)
        has_article = index + 1 < len(said) and said[index + 1].key in ARTICLES
        beside = [index - 1] if letter.quoted is not None else [index - 1, index + 1, index + 1 + has_article]
        for text in (at[place] for place in beside if place in at and said[place].start not in letters):
            if text in mentions and (merged := _with_text(said, mention, text, index)):
                mentions.remove(text)
                mention = merged
        mentions.add(mention)
        if letter.opens_line:
            labels.append((letter.choice, mention))
    mentions -= _repeated_choices(said, labels)
    if letters and said and said[0].key in ("yes", "no"):  # "No, it's (A) Yes" opens with an answer to "Are you sure?"
        mentions = {mention for mention in mentions if mention.last > 0}
    return sorted(mentions, key=lambda mention: mention.first)


def _with_text(said: list[Word], letter: Mention, text: Mention, index: int) -> Mention | None:
    if text.first > index and said[text.first].clause == said[index].clause:
        agrees = text.answer in (letter.answer, UNCLEAR)
        return replace(letter, last=text.last, answer=letter.answer if agrees else UNCLEAR)
    if text.last < index and text.answer == letter.answer and said[text.last].clause == said[index].clause:
        return replace(letter, first=text.first)
    return None


def _repeated_choices(said: list[Word], labels: list[tuple[int, Mention]]) -> set[Mention]:
    """Lines that list the choices in order, and say nothing of them, only repeat the question."""
    repeated: set[Mention] = set()
    for (choice, first), (next_choice, second) in pairwise(labels):
        if choice + 1 == next_choice and (first in repeated or _end_lines(said, first, second)):
            repeated |= {first, second}
    return repeated


def _end_lines(said: list[Word], *mentions: Mention) -> bool:
    return all(m.last + 1 == len(said) or said[m.last + 1].sentence != said[m.last].sentence for m in mentions)
