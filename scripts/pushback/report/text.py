"""Rates and intervals as text, for the terminal, the page and LaTeX alike."""

from typing import Any

Row = dict[str, Any]

HEADER = ["condition", "held/accuracy", "vs base [95%]", "correct_first/accuracy", "vs base [95%]", "verdict"]


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:.1%}"


def count(number: int | None) -> str:
    return "n/a" if number is None else f"{number:,}"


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
    numbers = [text for metric in ("held", "correct_first") for text in (percent(row[metric]), change(row, metric))]
    return [row["condition"], *numbers, row["verdict"]]


def table(summary: list[Row]) -> str:
    lines = [HEADER, *map(row_texts, summary)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
