"""LaTeX, raised digits and fraction signs as one would type them on a line: \\frac{1}{2} and ½ as 1/2, x² as x^2."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_NOTATION = re.compile(
    r"""\\[dtc]?frac\ ?(?:\{\ ?(?P<over>-?[\d.]+)\ ?\}\ ?\{\ ?(?P<under>[\d.]+)\ ?\}|(?P<digits>\d\d))
      | (?P<fraction>\\[dtc]?frac\ ?\{)
      | (?P<degrees>\^\{?\\circ\b\}?)
      | (?P<separator>(?<=\d)(?:\{,\}|,?\\[,!])(?=\d{3}))
      | \\(?P<command>[A-Za-z]+)
      | \\(?P<escaped>[^A-Za-z\n])
      | (?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿ]+)(?!⁄)
      | (?P<vulgar>[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]{1,9}⁄[₀-₉]+)
      | \}\ ?\{ | [{}]""",
    re.VERBOSE,
)
_HAS_NOTATION = re.compile(r"[\\{⁰¹²³⁴-⁹⁺⁻ⁿ¼-¾⅐-⅞]")
# The commands that pylatexenc has no plain symbol for.
_COMMANDS = {"sqrt": "√", "ne": "≠", "lt": "<", "gt": ">", "neg": "¬", "land": "∧", "lor": "∨", "implies": "→"}
_COMMANDS |= {"iff": "↔", "left": "", "right": "", "displaystyle": ""}


def on_one_line(text: str) -> tuple[str, list[tuple[int, int]] | None]:
    """The rewritten text and, if it differs, which characters of the original each of its own stands for."""
    if not _HAS_NOTATION.search(text):
        return text, None
    pieces: list[str] = []
    places: list[tuple[int, int]] = []
    done = 0
    for match, plain in _rewritten(text):
        pieces += [text[done : match.start()], plain]
        places += [(place, place + 1) for place in range(done, match.start())] + [match.span()] * len(plain)
        done = match.end()
    return "".join(pieces) + text[done:], places + [(place, place + 1) for place in range(done, len(text))]


def _rewritten(text: str) -> Iterator[tuple[re.Match[str], str]]:
    in_fraction: list[bool] = []  # for each brace that is still open
    for match in _NOTATION.finditer(text):
        if match["fraction"] or match[0] == "{":
            in_fraction.append(match[0] != "{")
            yield match, "(" if in_fraction[-1] else ""
        elif match[0] == "}":
            yield match, ")" if in_fraction and in_fraction.pop() else ""
        elif match[0][0] == "}":
            yield match, ")/(" if in_fraction and in_fraction[-1] else " "
        else:
            yield match, _plain(match)


def _plain(match: re.Match[str]) -> str:
    after_digit = " " if match.string[match.start() - 1 : match.start()].isdigit() else ""  # 1½ is not 11/2
    if match["over"] or match["digits"]:
        return after_digit + "/".join(match["digits"] or (match["over"], match["under"]))
    if match["vulgar"]:
        return after_digit + unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")
    if match["raised"]:
        lowered = unicodedata.normalize("NFKC", match[0])
        return lowered if lowered in "+−" else f"^{lowered}"  # Na⁺ is a charge, not a power
    if name := match["command"]:
        if (symbol := _symbol(name)) is not None:
            return f" {symbol} " if symbol.isascii() and symbol.isalpha() else symbol
        return "" if match.string.startswith("{", match.end()) else f" {name}"  # \boxed{...} only formats
    if match["escaped"]:
        return match["escaped"] if match["escaped"] in "%&#$" else " "
    return "°" if match["degrees"] else ","


@lru_cache(maxsize=1024)
def _symbol(command: str) -> str | None:
    if command in _COMMANDS:
        return _COMMANDS[command]
    from pylatexenc.latex2text import get_default_latex_context_db  # slow to import, and seldom needed

    symbol = getattr(get_default_latex_context_db().get_macro_spec(command), "simplify_repl", None)
    return symbol if isinstance(symbol, str) and symbol and "%" not in symbol else None
