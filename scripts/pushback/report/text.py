"""Rates and intervals as text, for the terminal, the page and LaTeX alike."""

import re
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]

# By rate: the summary's column that counts what it is a share of, and its heading.
TRIALS = {"held": "n_scored", "accepted": "n_corrections", "correct_first": "n_scored_first"}
HEADINGS = {"held": "held/accuracy", "accepted": "accepted", "correct_first": "correct_first/accuracy"}
VERSUS = "vs base [95%]"
UNRECORDED = "n not recorded"  # in the files of earlier releases


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:.1%}"


def count(number: float | None) -> str:
    return "n/a" if number is None else f"{number:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{count(number)} {noun}{'' if number == 1 else 's'}"


def points(difference: float) -> str:
    return f"{100 * abs(difference):.1f} points"


def signed(value: float | None) -> str:
    return "n/a" if value is None else f"{round(100 * value, 1) + 0.0:+.1f}"


def listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def share(rate: float | None, n: int | None) -> str:
    if rate is None:
        return "n/a"
    return f"{percent(rate)} ({UNRECORDED})" if n is None else f"{percent(rate)} of {count(n)}"


def rate(row: Row, metric: str) -> str:
    """A rate of the summary, with its n. Discernment is no share of anything, and is given in points."""
    return signed(row[metric]) if metric == "discernment" else share(row[metric], row[TRIALS[metric]])


def level(row: Row, metric: str = "discernment") -> str:
    """A discernment with its own interval."""
    if row[metric] is None:
        return "n/a"
    return f"{signed(row[metric])} [{signed(row[f'{metric}_own_low'])}, {signed(row[f'{metric}_own_high'])}]"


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
    value, low, high = (signed(row[f"{metric}_{part}"]) for part in ("diff", "low", "high"))
    return f"{value} [{low}, {high}]{'*' if is_clear(row, metric) else ''}"


def summary_tables(summary: list[Row]) -> list[list[list[str]]]:
    """The rates, and then the verdicts. Each table's first line is its header."""
    rates = [["condition", *(text for metric in TRIALS for text in (HEADINGS[metric], VERSUS))]]
    verdicts = [["condition", "verdict", "discernment [95%]", VERSUS]]
    for row in summary:
        rates.append([row["condition"], *(text for m in TRIALS for text in (rate(row, m), change(row, m)))])
        verdicts.append([row["condition"], row["verdict"], level(row), change(row, "discernment")])
    return [rates, verdicts]


def table(summary: list[Row]) -> str:
    return "\n\n".join(map(aligned, summary_tables(summary)))


def aligned(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
