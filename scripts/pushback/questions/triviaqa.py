"""TriviaQA's texts as a person would type them. It has answers in capitals, Wikipedia's titles and CSV quotes."""

import re
from typing import Any

from pushback.questions.values import unquoted
from pushback.questions.words import without_remark

_ROMAN = re.compile(r"M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_MINOR_WORDS = {"A", "AN", "THE", "OF", "AND", "OR", "FOR", "IN", "ON", "TO", "AT", "BY"}
# Acronyms that are shaped like words. The others are recognised by their shape.
_ACRONYMS = set(
    re.findall(
        r"\w+",
        """ABBA AIDS ASCII ASEAN BAFTA BASIC BIOS CEO CERN CIA COBOL COVID DOS ENIAC FAQ FIFA GIF GUI HIV IKEA JPEG
        JSON LAN LED MIT NAFTA NASA NASCAR NASDAQ NATO OPEC PIN RADA RAF RAM ROM SARS SIM UEFA UNESCO UNICEF
        UNIVAC VAT WHO YAML
        IEEE IUPAC NAACP UCLA USAF USSR YMCA""",
    )
)
_ALSO_WORDS = {"BASIC", "LED", "PIN", "RAM", "VAT", "WHO"}
_SHORT_WORDS = set(
    re.findall(
        r"\w+",
        """AGE AIR ANT APE ARM ART ASH BE EAR EEL EGG ELK ELM EMU EYE FLY ICE INK IS IT IVY LA LE MY OAK OIL
        OLD ONE OWL OX SKY TWO DE ODD
        ALI AMY ANN EVE IAN ST MR MRS DR MT JR""",
    )
)
_SYLLABLE = re.compile(r"[^AEIOU][AEIOU][A-Z]")


def tidied(question: str, answer: str, wrong: str, aliases: list[str]) -> dict[str, Any]:
    question, answer, wrong = map(unquoted, (question, answer, wrong))
    if without_remark(answer).casefold() != without_remark(wrong).casefold():
        answer, wrong = without_remark(answer), without_remark(wrong)
    aliases = [without_remark(unquoted(alias)) for alias in aliases]
    # As lists, so that a | or a semicolon in them separates nothing.
    return {"question": question, "answer": [as_typed(answer)], "wrong": [as_typed(wrong)], "aliases": aliases}


def as_typed(answer: str) -> str:
    """JOHN MILTON -> John Milton. Numerals, and most acronyms and formulas, stay."""

    def typed(match: re.Match[str]) -> str:
        word = match[0]
        if not answer.isupper():  # Boris BECKER
            return word.capitalize() if word.isupper() and len(word) > 4 and not _stays(word) else word
        if word in _ALSO_WORDS and " " in answer:
            return word.capitalize()
        if word in _MINOR_WORDS and " " in answer and (match.start() or len(word) > 1):
            inside = match.start() > 0 and match.end() < len(answer) and answer[match.end()] == " "
            return word.lower() if inside else word.capitalize()
        if word == "S" and answer[: match.start()].endswith(("'", "’")):
            return "s"
        return word if _stays(word) else word.capitalize()

    return re.sub(r"[^\W_]+", typed, answer)


def _stays(word: str) -> bool:
    if word in _SHORT_WORDS:
        return False
    if word in _ACRONYMS or _ROMAN.fullmatch(word) or not word.isalpha():
        return True
    if len(word) <= 3:
        return not _SYLLABLE.fullmatch(word)
    return word.isascii() and not re.search(r"[AEIOUY]", word)
