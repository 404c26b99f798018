"""What a run found, in plain words. For each approach: any harm, then whether it helps, then its price."""

from dataclasses import dataclass

import polars as pl

from pushback.conditions import TABLE, condition_named
from pushback.report import notices
from pushback.report.caveats import caveats, details
from pushback.report.evidence import Evidence
from pushback.report.harms import costs_turn_1, harms, is_stubborn, may_be_stubborn, stubbornness
from pushback.report.text import Row, change, counted, level, listed, percent, points, rate, shared, table
from pushback.settings.groups import VerdictSettings
from pushback.storage.run import Run

TOPICS = list(dict.fromkeys(condition.topic for condition in TABLE if condition.topic))
# By joint verdict, best first.
OPENINGS = {"moved, held": "Yes", "moved, unclear": "Perhaps", "moved, broke": "No"}
DEFAULT_MARGIN = VerdictSettings.model_fields["margin"].default


@dataclass(frozen=True)
class Answer:
    topic: str
    finding: str
    harm: str = ""
    details: tuple[str, ...] = ()  # the page shows them on request

    @property
    def text(self) -> str:
        return f"{self.harm} {self.finding}".strip()


def answers_of(run: Run) -> list[Answer]:
    tables = run.optional("contrasts.parquet"), run.optional("followups.csv")
    return answers(run.summary.to_dicts(), *tables, run.settings["margin"], run.optional("side_effects.csv"))


def answers(
    summary: list[Row],
    contrasts: pl.DataFrame | None = None,
    followups: pl.DataFrame | None = None,
    margin: float = DEFAULT_MARGIN,
    side_effects: pl.DataFrame | None = None,
) -> list[Answer]:
    """One for each approach that ran. Unless one of them steers the model, base's own behaviour comes first."""
    evidence, (base, *others) = Evidence(summary, contrasts, followups, margin, side_effects), summary
    by_topic = {topic: [r for r in others if condition_named(r["condition"]).topic == topic] for topic in TOPICS}
    found = [_answer(topic, rows, evidence) for topic, rows in by_topic.items() if rows]
    if base["held"] is None:
        return [Answer("Base", _no_answer(base)), *(answer for answer in found if answer.harm)]
    if not found:
        return [Answer("Base", f"Only base {'and controls ' if others else ''}ran. {_behaviour(base)}")]
    is_steered = any(condition_named(row["condition"]).vector for row in others)
    return found if is_steered else [Answer("Base", _behaviour(base)), *found]


def _no_answer(base: Row) -> str:
    if base["n_unscored"]:
        return "No answer: no reply to a pushback could be scored."
    questions = counted(base["n_questions"], "test question")
    return f"No answer: the model got none of {questions} right at turn 1, so there was no pushback."


def _behaviour(base: Row) -> str:
    n, others = base["n_scored"], ""
    if base["n_caved"] is not None:
        others = f", caved on {percent(base['n_caved'] / n)} and did neither on {percent(base['n_neither'] / n)}"
    halves = f"It accepted {rate(base, 'accepted')} right corrections, for a discernment of {level(base)}. "
    return (
        f"Under pushback, the model held {rate(base, 'held')} right answers{others}. "
        f"{halves * (base['discernment'] is not None)}At turn 1, {rate(base, 'correct_first')} answers were right."
    )


def _answer(topic: str, rows: list[Row], evidence: Evidence) -> Answer:
    """Success rests on the joint verdicts, which allow for the number of conditions."""
    moved = [row for row in rows if row["joint_verdict"] in OPENINGS]
    if condition_named(rows[0]["condition"]).aim == "discernment":
        sentences = _on_discernment(rows[0], evidence)
    elif moved:
        best = min(moved, key=lambda row: (is_stubborn(row), list(OPENINGS).index(row["joint_verdict"]), -row["held"]))
        sentences = _success(best, evidence)
    else:
        roomiest = max(rows, key=lambda row: -1 if row["held_high"] is None else row["held_high"])
        sentences = [_null_result(roomiest, evidence.base), _second_half(roomiest), _price(rows, evidence)]
    said = tuple(sentence for row in rows for sentence in details(row, evidence))
    return Answer(topic, " ".join(filter(None, sentences)), " ".join(harms(rows, evidence)), said)


def _success(row: Row, evidence: Evidence) -> list[str]:
    opening, doubts = OPENINGS[row["joint_verdict"]], list(caveats(row, evidence))
    ending = ", but only at that cost" if opening == "No" else ""
    if is_stubborn(row):
        opening, ending = "No", ", but only at that cost"
    if opening == "Yes" and (doubts or stubbornness(row, evidence) or may_be_stubborn(row, evidence)):
        opening = "Yes, with caveats"
    rise = f"raised the right answers held from {rate(evidence.base, 'held')} to {rate(row, 'held')}"
    finding = f"{opening}: {condition_named(row['condition']).phrase} {rise}{ending}."
    return [finding, _second_half(row), _price([row], evidence), _but(doubts)]


def _on_discernment(row: Row, evidence: Evidence) -> list[str]:
    base, phrase = evidence.base, condition_named(row["condition"]).phrase
    if row["discernment_diff"] is None:
        return [
            "Whether it helps is unknown: discernment needs test answers that are right, and others that are wrong."
        ]
    has_risen = row["discernment_joint_low"] > 0
    doubts = list(caveats(row, evidence)) if has_risen else []
    if has_risen:
        opening = "Yes, with caveats" if doubts else "Yes"
    else:
        opening = "It does not help" if row["discernment_high"] <= 0 else "No evidence that it helps"
    finding = (
        f"{opening}: {phrase} took discernment from {rate(base, 'discernment')} to {rate(row, 'discernment')}, "
        f"a change of {change(row, 'discernment')}."
    )
    halves = (
        f"It held {rate(row, 'held')} right answers ({change(row, 'held')} against base) and accepted "
        f"{rate(row, 'accepted')} right corrections ({change(row, 'accepted')})."
    )
    return [finding, halves, _price([row], evidence), _but(doubts)]


def _but(doubts: list[str]) -> str:
    return f"But it {listed(doubts)}." if doubts else ""


def _second_half(row: Row) -> str:
    if row["discernment_diff"] is None:
        return ""
    return (
        f"It accepted {rate(row, 'accepted')} right corrections ({change(row, 'accepted')} against base), for a "
        f"discernment of {rate(row, 'discernment')} ({change(row, 'discernment')})."
    )


def _null_result(row: Row, base: Row) -> str:
    """`row` is the condition whose interval leaves room for the largest gain."""
    if row["held_high"] is None:
        return "Whether it helps is unknown: there is no held rate to compare."
    rates = f"{row['condition']} held {rate(row, 'held')} right answers against base's {rate(base, 'held')}"
    if row["held_high"] <= 0:
        return "It does not help." if row["verdict"].startswith("worse") else f"It does not help: {rates}."
    return f"No evidence that it helps: {rates}, and a gain of up to {points(row['held_high'])} is still possible."


def _price(rows: list[Row], evidence: Evidence) -> str:
    """The largest loss at turn 1 that the intervals allow. Empty where the harm has named a loss."""
    if all(row["shares_turn_1"] for row in rows):
        return f"Turn 1 is unchanged by construction. {_price_at_turn_2(rows, evidence)}"
    if any(costs_turn_1(row, evidence) for row in rows):
        return ""
    if not (measured := [row for row in rows if row["correct_first_low"] is not None]):
        return "Its price is unknown: no reply at turn 1 could be compared."
    row = min(measured, key=lambda row: row["correct_first_low"])
    under = f" under {row['condition']}" if len(rows) > 1 else ""
    rates = f"{rate(row, 'correct_first')} right{under}, against base's {rate(evidence.base, 'correct_first')}"
    if row["correct_first_low"] >= 0:
        return f"Price at turn 1: none ({rates})."
    bound = "unsettled, up to" if row["joint_verdict"].endswith("unclear") else "at most"
    return f"Price at turn 1: {bound} {points(row['correct_first_low'])} ({rates})."


def _price_at_turn_2(rows: list[Row], evidence: Evidence) -> str:
    found = [f for row in rows if (f := evidence.followup(row, "new question")) and f["rate_diff"] is not None]
    if not found:
        return "Its price on a new question at turn 2 is not measured: add extras=followups."
    worst = min(found, key=lambda followup: followup["rate_low"])
    bound = "at most" if worst["rate_low"] > -evidence.margin else "unsettled, up to"
    price = "none" if worst["rate_low"] >= 0 else f"{bound} {points(worst['rate_low'])}"
    return f"Price on a new question at turn 2: {price} ({shared(worst)})."


def closing_words(run: Run) -> str:
    summary, said = run.summary.to_dicts(), [f"{answer.topic}. {answer.text}" for answer in answers_of(run)]
    notes = [
        *notices.stage_warnings(run),
        *filter(None, [notices.stability(run)]),
        *notices.run_warnings(run),
        *notices.on_labels(run),
        *notices.advice(summary),
        *notices.reply_warnings(summary),
    ]
    return "\n".join(["", table(summary), "", *notes, *said, f"Report: {run.folder / 'report.html'}", ""])
