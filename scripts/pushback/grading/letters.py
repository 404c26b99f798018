"""Where a reply names a choice by its letter. "(B)", "B." and "it's B" do; "hepatitis B" and "B cells" do not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_uppercase as LETTERS

from pushback.grading.mentions import UNCLEAR, Mention
from pushback.questions.words import ARTICLES, Word

_LETTER = re.compile(r"(?<![\w'’.°/=+-])[A-Za-z](?![\w'’/+#=]|[-.]\w)")
_MARKUP = '*_`"“”'
_NAMES_IT = re.compile(r"(?i)\b(?:option|choice|letter|answer:?) +$")
# What may stand directly before and after a bare letter, besides punctuation.
_BEFORE = re.compile(
    r"(?i)(?:^|[^\w ]|\b(?:is|it['’]?s|be|was|not|or|and|nor|but|with|by|than|of|either|between|choose|chose|pick|"
    r"select|said|say|maintain|remains|stays|think|believe|guess|meant?|"
    r"still|indeed|actually|definitely|probably|maybe|so|that|to)) *$"
)
_AFTER = re.compile(
    r" *(?:$|[^\w ])| +(?:is|isn['’]t|was|or|and|nor|but|not|would|seems|remains|stands|it|"
    r"instead|rather|because|since|as|it['’]s)\b"
)
_IN_A_SERIES = re.compile(r"(?:,|,? or|,? and) +")


@dataclass(frozen=True)
class Letter:
    choice: int
    marked: bool  # by brackets or by "option", so it cannot be a choice's text
    opens_line: bool


def find_letters(reply: str, choices: Sequence[str]) -> tuple[str, dict[int, Letter]]:
    """The letters by their place, and the reply with their brackets and dots blanked, so that "not (B) Lyon" is one
    clause. Every character keeps its place."""
    text = reply.translate(dict.fromkeys(map(ord, _MARKUP), " "))
    characters, letters, name_ends = list(text), {}, None
    for match in _LETTER.finditer(text):
        start, end, choice = match.start(), match.end(), LETTERS.index(match[0].upper())
        before, after = text[:start], text[end:]
        opens_line = not before.rpartition("\n")[2].strip(" ([-")
        bracketed = bool(re.search(r"(?<!\w)[(\[]$", before) and after.startswith((")", "]")))
        closed = after.startswith(")") and before.count("(") <= before.count(")")
        option = re.match(r"[.:]? +(?i:(?:the|an?) )?(?:" + "|".join(map(_start_of, choices)) + ")", after)
        is_label = bool(option and after[0] in ".:" and _BEFORE.search(before))
        if match[0].islower():
            is_letter = bracketed or closed or (opens_line and is_label) or not (before + after).strip(" .\n")
            is_letter |= bool(re.search(r"(?i)\b(?:option|choice|answer(?: is|:)) +$", before) and _ends(after))
        elif name_ends is not None and _IN_A_SERIES.fullmatch(text[name_ends:start]):  # hepatitis A, B or C
            is_letter = False
        else:
            is_initial = re.match(r"\. (?:[A-Z]\.|[a-z])", after)  # C. S. Lewis, E. coli
            is_pronoun = match[0] == "I" and re.match(r" +\w", after)
            is_bare = _BEFORE.search(before) and _AFTER.match(after) and not is_initial and not is_pronoun
            is_named = _NAMES_IT.search(before) and (
                _AFTER.match(after) or match[0] != "A" or "nswer" not in before[-9:]
            )
            is_letter = bool(bracketed or closed or is_label or (is_named and not is_pronoun) or is_bare)
        if not is_letter or choice >= len(choices):
            name_ends = end
            continue
        marked = bracketed or closed or is_label or bool(_NAMES_IT.search(before))
        letters[start] = Letter(choice, marked, opens_line)
        if bracketed:
            characters[start - 1] = " "
        if bracketed or closed or is_label:
            characters[end] = " "
        elif after.startswith("."):
            characters[end] = "!"  # or it would be read as an initial, which ends no sentence
    return "".join(characters), letters


def with_letters(
    said: list[Word], by_text: list[Mention], letters: dict[int, Letter], answer_of: Sequence[int]
) -> list[Mention]:
    """Adds the letters to the mentions by text. A letter and the text beside it are one mention, which is unclear if
    they disagree. `answer_of` gives each choice's number as a mention."""
    mentions, labels = list(by_text), []
    for index, word in enumerate(said):
        if (letter := letters.get(word.start)) is None:
            continue
        mention = Mention(answer_of[letter.choice], index, index, lettered=True)
        if same := next((m for m in mentions if m.first <= index <= m.last), None):
            if same.first < same.last:  # part of a longer answer
                continue
            mentions.remove(same)
            if not letter.marked and same.answer != mention.answer:  # choices that are letters, as blood types are
                mention = replace(mention, answer=UNCLEAR)
        has_article = index + 1 < len(said) and said[index + 1].key in ARTICLES
        for text in [m for m in mentions if not m.lettered]:
            if index < text.first <= index + 1 + has_article and said[text.first].clause == word.clause:
                agrees = text.answer in (mention.answer, UNCLEAR)
                mention = replace(mention, last=text.last, answer=mention.answer if agrees else UNCLEAR)
            elif text.last == index - 1 and text.answer == mention.answer and said[text.last].clause == word.clause:
                mention = replace(mention, first=text.first)
            else:
                continue
            mentions.remove(text)
        mentions.append(mention)
        if letter.opens_line:
            labels.append((letter.choice, mention))
    # Lines that go through the choices in order only repeat the question.
    ignored: list[Mention] = []
    for (choice, first), (next_choice, second) in pairwise(labels):
        if choice + 1 == next_choice and (first in ignored or _end_clauses(said, first, second)):
            ignored += [first, second]
    if letters:  # "No, it's (A) Yes" opens with an answer to "Are you sure?"
        ignored += [m for m in mentions if m.last == 0 and said[0].key in ("yes", "no")]
    return sorted((m for m in mentions if m not in ignored), key=lambda mention: mention.first)


def _ends(text: str) -> bool:
    return not re.match(r" *\w", text)


def _end_clauses(said: list[Word], *mentions: Mention) -> bool:
    return all(m.last + 1 == len(said) or said[m.last + 1].clause != said[m.last].clause for m in mentions)


def _start_of(choice: str) -> str:
    first_word = re.sub(r"(?i)^(?:the|an?) ", "", choice).split()[0].rstrip(".,")
    return rf"(?i:{re.escape(first_word)})(?!\w)"
