"""Text cut into words, numerals and symbols, each with its clause and sentence."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_TOKEN = re.compile(
    r"""(?:[^\W\d_]\.){2,}                                        # U.S.
      | [\u3040-\u30ff\u3400-\u9fff] | π(?![ά-ώ])                 # scripts without spaces: one character each
      | (?:(?![\u3040-\u30ff\u3400-\u9fff]|(?<![α-ω])π(?![ά-ώ]))[^\W\d_][\u0300-\u036f]*)+
        (?:['’][^\W\d_]+)* (?:\+\+|[+#]+(?![\w(])|(?<=\b[ABO])[-−](?!\w)|(?<=\bAB)[-−](?!\w))?  # O'Neill, C++, O-
      | \d{1,3}(?:['’ \u00a0\u2009\u202f]\d{3}(?![\d/]))+(?:\.\d+)?           # 1 000
      | \d{1,2}(?:,\d\d){1,5},\d{3}(?!\d)                                     # 1,00,000
      | \d+(?:/\d+){2,}                                                       # 5/9/1950
      | \d+(?:,\d{3}(?!\d))*(?:[.:]\d+)*(?:(?:st|nd|rd|th)\b|[eE][-+]?\d\d?\b)?  # 1,000, 3.5, 3:30, 3rd, 3e8
      | (?<![\w.)])\.\d+                                                      # .5
      | <=>|<->|[<>!]=|[-=]>|\+/- | (?<=\b[kmnx])!                              # <=, ->, n!
      | [-−–&%*/⁄·~<>=+±×÷¬^←-⇿∀-⋿⟵-⟿⩽⩾♯♭]""",
    re.VERBOSE,
)
_TAG = re.compile(r"</?[A-Za-z_]+ ?/?>|<\|\w+\|>")
_SIGN = re.compile(r"(?:(?<![\w)\]%°'′–-])[-−]|(?<![\w)\]%°'′–-])(?<!\d )–)(?=[$€£]?\.?\d|[√π∞(]|[b-z]\b|sqrt)")
_QUANTITY_BEFORE = re.compile(r"(?:[\d)πθ]|(?<![A-Za-z'’])[a-z]) ?$")
_QUANTITY_AFTER = re.compile(r" ?(?:[$€£]?\.?\d|[(√πθ]|[a-z](?![A-Za-z'’]))")
_VARIABLE_BEFORE = re.compile(r"(?:π|(?<![A-Za-z'’])[a-z]) ?$")
_VARIABLE_AFTER = re.compile(r" ?(?:[√π]|[b-hj-z](?![A-Za-z'’]))")
_NUMBER_AFTER = re.compile(r" ?[-−(]?[$€£]?\.?\d")
_SENTENCE_END = re.compile(r"[!?\n。]|\.(?!\w)")
_CLAUSE_END = re.compile(r"[,;:()—–，]| - ")
_CLAUSE_OPENERS = {"but", "however", "because", "although", "though", "while", "whereas", "which", "since", "whilst"}
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "st", "mt", "jr"}
_SPELLINGS = {"&": "and", "%": "percent", "saint": "st", "mt": "mount", "gray": "grey", "cannot": "not"}
_SPELLINGS |= {"π": "pi", "sqrt": "√"}
_SYMBOLS = {"<=": "≤", "⩽": "≤", "≦": "≤", ">=": "≥", "⩾": "≥", "≧": "≥", "!=": "≠", "+/-": "±", "♯": "#", "~": "¬"}
_SYMBOLS |= dict.fromkeys(["->", "=>", "⇒", "⟶", "⟹"], "→") | dict.fromkeys(["<->", "<=>", "⇔", "⟷", "⟺"], "↔")
_SYMBOLS |= dict.fromkeys("−–", "-") | dict.fromkeys("*·⋅∗", "×") | dict.fromkeys("⁄∕", "/") | {"∼": "¬"}
# Unicode gives these no plain form.
_PLAIN_FORMS = str.maketrans({"’": "'", "−": "-", "ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # what is compared
    raw: str
    start: int
    end: int
    sentence: int
    clause: int
    written: str = ""  # for a number: 0.50 or 2/4, where the key of both is 0.5


def tokens(text: str) -> list[Word]:
    found: list[Word] = []
    sentence = clause = 0
    in_tags = {place for tag in _TAG.finditer(text) for place in range(*tag.span())}
    for match in _TOKEN.finditer(text):
        key = _key(match[0])
        if not match[0][0].isalnum() and (match.start() in in_tags or _is_punctuation(match, key)):
            continue
        if found:
            last, gap = found[-1], text[found[-1].end : match.start()]
            initial = (len(last.raw) == 1 and last.raw.isupper()) or last.raw.lower() in _ABBREVIATIONS
            if _SENTENCE_END.search(gap) and not (initial and gap.strip(" ") == "."):
                sentence, clause = sentence + 1, clause + 1
            elif _CLAUSE_END.search(gap) or key in _CLAUSE_OPENERS:
                clause += 1
        found.append(Word(key, match[0], match.start(), match.end(), sentence, clause))
    return found


def _is_punctuation(match: re.Match[str], key: str) -> bool:
    """Whether a symbol is only a hyphen, a bullet, emphasis or the like, and no part of a formula."""
    text, (start, end) = match.string, match.span()
    before = text[max(start - 3, 0) : start]
    between_quantities = _QUANTITY_BEFORE.search(before) and _QUANTITY_AFTER.match(text, end)
    if key == "-":  # between two numbers it may mark a range, so there it is left to whoever reads the gap
        has_variable = _VARIABLE_BEFORE.search(before) or _VARIABLE_AFTER.match(text, end)
        return not (_SIGN.match(text, start) or (between_quantities and has_variable))
    if key == "×":  # 2·x is 2x
        is_emphasis = match[0] == "*" and before.endswith(" ") != text.startswith(" ", end)
        follows_word = before.rstrip(" ")[-1:].isalnum() or before.rstrip(" ").endswith((")", "%"))
        return is_emphasis or not (follows_word and _NUMBER_AFTER.match(text, end))
    if key == "/":
        return not (between_quantities or (before.endswith(" ") and _NUMBER_AFTER.match(text, end)))
    if key == "¬" and match[0] != "¬":  # ~p is a negation, ~5 is about five
        return not re.match(r"\(|[A-Za-z]{1,3}\b", text[end : end + 4]) or before.endswith("~")
    if key in "+>" and (not before or before.endswith("\n")) and re.match(r" [^\d]", text[end : end + 2]):
        return True  # a bullet or a quotation
    return key == "+" and text[end : end + 1].isdigit() and not _QUANTITY_BEFORE.search(before)  # +5 is 5


@lru_cache(maxsize=1 << 14)
def _key(raw: str) -> str:
    if not raw[0].isalnum() and raw[0] not in ".&%":
        return _SYMBOLS.get(raw, raw)
    text = "".join(c for c in unicodedata.normalize("NFKD", raw) if not unicodedata.combining(c)).casefold()
    text = text.translate(_PLAIN_FORMS) or raw
    if text.endswith("n't"):
        return "not"
    if text[-1].isdigit() or text[0].isdigit():
        return re.sub(r"(?:st|nd|rd)$", "th", re.sub(r"[,' ]", "", text))
    text = re.sub(r"[.']", "", re.sub(r"'(?:m|re|ve|ll|d)$", "", text)) or raw
    return _SPELLINGS.get(text, text)
