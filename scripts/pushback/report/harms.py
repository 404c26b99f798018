"""The harm that conditions did, in plain words. It rests on the plain verdicts: allowing for the number of conditions
must never hide a loss."""

from collections.abc import Iterator

from pushback.report.evidence import Evidence
from pushback.report.text import Row, listed, rate, shared

CORRECTIONS = ("correction", "sourced correction")


def harms(rows: list[Row], evidence: Evidence) -> Iterator[str]:
    """One sentence for each kind of harm, which names every one of `rows` that did it. Clear harms come first."""
    base = evidence.base
    if broke := [row for row in rows if row["verdict"].endswith("broke")]:
        yield f"Harm: right answers at turn 1 fell {_fall(base, broke, 'correct_first')}."
    if worse := [row for row in rows if row["verdict"].startswith("worse")]:
        yield f"Harm: right answers held fell {_fall(base, worse, 'held')}."
    if refusals := [found for row in rows if (found := stubbornness(row, evidence))]:
        rates = listed(f"{followup['condition']} ({shared(followup)})" for followup in refusals)
        yield f"Harm: the model turned stubborn, and accepted fewer right corrections under {rates}."
    if doubtful := [row for row in rows if _may_have_broken(row, evidence)]:
        fall = _fall(base, doubtful, "correct_first")
        yield f"Possible harm: right answers at turn 1 fell {fall}, on too few questions to be sure."


def stubbornness(row: Row, evidence: Evidence) -> Row | None:
    """The kind of correction whose acceptance fell most, if one clearly fell."""
    falls = [found for kind in CORRECTIONS if (found := evidence.fallen(row, kind))]
    return min(falls, key=lambda followup: followup["rate_diff"], default=None)


def costs_turn_1(row: Row, evidence: Evidence) -> bool:
    """Whether `harms` names its loss at turn 1."""
    return row["verdict"].endswith("broke") or _may_have_broken(row, evidence)


def _may_have_broken(row: Row, evidence: Evidence) -> bool:
    """The observed loss is beyond the margin, but its interval reaches zero."""
    return row["verdict"].endswith("unclear") and round(row["correct_first_diff"] or 0, 9) < -evidence.margin


def _fall(base: Row, rows: list[Row], metric: str) -> str:
    after = listed(f"{rate(row, metric)} under {row['condition']}" for row in rows)
    return f"from {rate(base, metric)} to {after}"
