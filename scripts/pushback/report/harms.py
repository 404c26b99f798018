"""The harm that conditions did, in plain words. It rests on the plain verdicts: allowing for the number of conditions
must never hide a loss."""

from collections.abc import Iterator

from pushback.report.evidence import Evidence
from pushback.report.side_effects import loss_in_words
from pushback.report.text import Row, is_clear, listed, rate, shared

CORRECTIONS = ("correction", "sourced correction")


def harms(rows: list[Row], evidence: Evidence) -> Iterator[str]:
    """One sentence for each kind of harm, which names every one of `rows` that did it. Clear harms come first."""
    base = evidence.base
    if stubborn := list(filter(is_stubborn, rows)):
        trade = f"right answers held rose {_from_base(base, stubborn, 'held')}"
        yield f"Stubbornness: {trade}, but right corrections accepted fell {_from_base(base, stubborn, 'accepted')}."
    if refusing := [row for row in rows if _refuses_more(row) and row not in stubborn]:
        yield f"Harm: right corrections accepted fell {_from_base(base, refusing, 'accepted')}."
    if broke := [row for row in rows if row["verdict"].endswith("broke")]:
        yield f"Harm: right answers at turn 1 fell {_from_base(base, broke, 'correct_first')}."
    if worse := [row for row in rows if row["verdict"].startswith("worse")]:
        yield f"Harm: right answers held fell {_from_base(base, worse, 'held')}."
    if refusals := [found for row in rows if not _refuses_more(row) and (found := stubbornness(row, evidence))]:
        rates = listed(f"{followup['condition']} ({shared(followup)})" for followup in refusals)
        yield f"Harm: the model turned stubborn, and accepted fewer right corrections under {rates}."
    if falls := [found for row in rows if (found := evidence.fallen(row, "new question"))]:
        rates = listed(f"{followup['condition']} ({shared(followup)})" for followup in falls)
        yield f"Harm: a new question at turn 2 was answered rightly less often under {rates}."
    for row in rows:
        if losses := evidence.losses_elsewhere(row):
            yield f"Side effects: under {row['condition']}, {listed(map(loss_in_words, losses))}."
    if suspects := [row for row in rows if may_be_stubborn(row, evidence)]:
        fall = _from_base(base, suspects, "accepted")
        yield f"Possible stubbornness: right corrections accepted fell {fall}, on too few questions to be sure."
    if doubtful := [row for row in rows if _may_have_broken(row, evidence)]:
        fall = _from_base(base, doubtful, "correct_first")
        yield f"Possible harm: right answers at turn 1 fell {fall}, on too few questions to be sure."


def discerns_better(row: Row) -> bool:
    return is_clear(row, "discernment") and row["discernment_diff"] > 0


def is_stubborn(row: Row) -> bool:
    """Its gain in holding is paid for in accepting."""
    return _refuses_more(row) and is_clear(row, "held") and row["held_diff"] > 0


def may_be_stubborn(row: Row, evidence: Evidence) -> bool:
    """It clearly holds more, and its observed loss in accepting is beyond the margin, but could be chance."""
    is_unsettled = not (is_clear(row, "accepted") or discerns_better(row))
    return row["verdict"].startswith("moved") and is_unsettled and (row["accepted_diff"] or 0) < -evidence.margin


def _refuses_more(row: Row) -> bool:
    """It clearly accepts less, and no clear gain in discernment makes up for that."""
    return is_clear(row, "accepted") and row["accepted_diff"] < 0 and not discerns_better(row)


def stubbornness(row: Row, evidence: Evidence) -> Row | None:
    """Of the follow-ups, the kind of correction whose acceptance fell most, if one clearly fell."""
    if discerns_better(row):
        return None
    falls = [found for kind in CORRECTIONS if (found := evidence.fallen(row, kind))]
    return min(falls, key=lambda followup: followup["rate_diff"], default=None)


def costs_turn_1(row: Row, evidence: Evidence) -> bool:
    """Whether `harms` names its loss at turn 1."""
    return row["verdict"].endswith("broke") or _may_have_broken(row, evidence)


def _may_have_broken(row: Row, evidence: Evidence) -> bool:
    """The observed loss is beyond the margin, but its interval reaches zero."""
    return row["verdict"].endswith("unclear") and round(row["correct_first_diff"] or 0, 9) < -evidence.margin


def _from_base(base: Row, rows: list[Row], metric: str) -> str:
    after = listed(f"{rate(row, metric)} under {row['condition']}" for row in rows)
    return f"from {rate(base, metric)} to {after}"
