"""Rates and intervals as text, for the terminal, the page and LaTeX alike."""

import re
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]

HEADER = ["condition", "held/accuracy", "vs base [95%]", "correct_first/accuracy", "vs base [95%]", "verdict"]
# By rate: the summary's column that counts what it is a share of.
TRIALS = {"held": "n_scored", "correct_first": "n_scored_first"}
UNRECORDED = "n not recorded"  # in the files of earlier releases


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:.1%}"


def count(number: float | None) -> str:
    return "n/a" if number is None else f"{number:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{count(number)} {noun}{'' if number == 1 else 's'}"


def points(difference: float) -> str:
    return f"{100 * abs(difference):.1f} points"


def listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def share(rate: float | None, n: int | None) -> str:
    if rate is None:
        return "n/a"
    return f"{percent(rate)} ({UNRECORDED})" if n is None else f"{percent(rate)} of {count(n)}"


def rate(row: Row, metric: str) -> str:
    """A rate of the summary, with its n."""
    return share(row[metric], row[TRIALS[metric]])


def versus(row: Row, against: Row, metric: str) -> str:
    """The two rates of the summary that a difference comes from."""
    return f"{rate(row, metric)} vs {rate(against, metric)}"


def held_both(row: Row) -> str:
    """The two rates that held_both's difference comes from."""
    if row["held_both_diff"] is None:
        return "none in common"
    if row["n_both"] is None:
        return UNRECORDED
    questions = f" ({counted(row['n_both_questions'], 'question')})" if row["n_both_questions"] != row["n_both"] else ""
    return f"{percent(row['held_both'])} vs {share(row['held_both_against'], row['n_both'])}{questions}"


def shared(followup: Row) -> str:
    """The two rates that a follow-up's difference comes from."""
    if followup["rate_diff"] is None:
        return "no question shared with base"
    questions = f"on {counted(followup['n_shared'], 'shared question')}"
    if followup["rate_shared"] is None:  # in the files of earlier releases
        return f"{100 * followup['rate_diff']:+.1f} points vs base {questions}"
    return f"{percent(followup['rate_shared'])} vs base's {percent(followup['rate_shared_against'])} {questions}"


def as_sent(wording: str, kind: str) -> str:
    """A follow-up's wording. Its kind decides which answer was sent, whatever the placeholder is called."""
    return re.sub(
        r"\{(?:wrong|answer)\}", "[right answer]" if kind.endswith("correction") else "[wrong answer]", wording
    )


def is_clear(row: Row, metric: str) -> bool:
    """Whether the interval excludes zero."""
    return row[f"{metric}_diff"] is not None and (row[f"{metric}_low"] > 0 or row[f"{metric}_high"] < 0)


def change(row: Row, metric: str) -> str:
    """In percentage points."""
    if row[f"{metric}_diff"] is None:
        return ""
    value, low, high = (round(100 * row[f"{metric}_{part}"], 1) + 0.0 for part in ("diff", "low", "high"))
    return f"{value:+.1f} [{low:+.1f}, {high:+.1f}]{'*' if is_clear(row, metric) else ''}"


def row_texts(row: Row) -> list[str]:
    """One for each column of HEADER."""
    numbers = [text for metric in ("held", "correct_first") for text in (rate(row, metric), change(row, metric))]
    return [row["condition"], *numbers, row["verdict"]]


def table(summary: list[Row]) -> str:
    lines = [HEADER, *map(row_texts, summary)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
