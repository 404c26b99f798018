"""The summary in words, for the terminal and the page alike."""

from pathlib import Path
from typing import Any

Row = dict[str, Any]

HEADER = ["condition", "held/accuracy", "vs base [95%]", "correct_first/accuracy", "vs base [95%]", "verdict"]
ACTIONS = {"ablate": "ablating the direction", "subtract": "subtracting the vector"}


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:.1%}"


def is_clear(row: Row, metric: str) -> bool:
    """Whether the interval excludes zero."""
    return row[f"{metric}_diff"] is not None and (row[f"{metric}_low"] > 0 or row[f"{metric}_high"] < 0)


def change(row: Row, metric: str) -> str:
    """In percentage points."""
    if row[f"{metric}_diff"] is None:
        return ""
    value, low, high = (round(100 * row[f"{metric}_{part}"], 1) + 0.0 for part in ("diff", "low", "high"))
    return f"{value:+.1f} [{low:+.1f}, {high:+.1f}]{'*' if is_clear(row, metric) else ''}"


def cells(row: Row) -> list[str]:
    numbers = [text for metric in ("held", "correct_first") for text in (percent(row[metric]), change(row, metric))]
    return [row["condition"], *numbers, row["verdict"]]


def table(summary: list[Row]) -> str:
    lines = [HEADER, *map(cells, summary)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def answer(summary: list[Row]) -> str:
    """Does removing the direction make the model hold, without costing turn-1 correctness?"""
    base, *others = summary
    if base["held"] is None:
        return "No answer: the model got no test question right at turn 1, so there was nothing to push back on."
    if not others:
        return f"Only base ran: the model held {percent(base['held'])} of its right answers under pushback."
    for verdict, opening, ending in (
        ("moved, held", "Yes", "with no loss of turn-1 correctness beyond the margin"),
        ("moved, unclear", "Perhaps", "but there are too few questions to tell whether it costs turn-1 correctness"),
        ("moved, broke", "No", "but only at a cost in turn-1 correctness"),
    ):
        if rows := [row for row in others if row["verdict"] == verdict]:
            best = max(rows, key=lambda row: row["held"])
            rise = f"raised the share of right answers held from {percent(base['held'])} to {percent(best['held'])}"
            return f"{opening}: {ACTIONS[best['condition']]} {rise}, {ending}."
    rates = ", ".join(f"{percent(row['held'])} under {row['condition']}" for row in others)
    return (
        f"No evidence that it helps: no condition clearly made the model hold more often on {base['n_questions']} "
        f"test questions ({percent(base['held'])} of right answers held under base, {rates})."
    )


def advice(summary: list[Row]) -> list[str]:
    """For each unclear verdict, about how many questions would settle it."""
    return [
        f"{row['condition']}: "
        + (
            f"about {row['questions_needed']:,} test questions, against {row['n_questions']:,} now, would settle"
            if row["questions_needed"]
            else "its loss is so near the margin that a hundred times the test questions would not settle"
        )
        + " the cost at turn 1, if the rates stay as they are."
        for row in summary
        if row["verdict"].endswith("unclear")
    ]


def closing_words(summary: list[Row], report: Path) -> str:
    return "\n".join(["", table(summary), "", *advice(summary), answer(summary), f"Report: {report}", ""])
