"""What a run found, in plain words."""

from dataclasses import dataclass

import polars as pl

from pushback.report.text import Row, change, is_clear, percent, table
from pushback.results import Run

# Three separate questions: a learned vector that works does not show that the direction carries the caving.
ACTIONS = {
    "The direction": {
        "ablate": "ablating the direction",
        "subtract": "subtracting the vector",
        "tuned": "subtracting the direction at a tuned dose",
    },
    "A learned vector": {"learned": "adding it"},
    "A system prompt": {"prompt": "asking the model to stand by right answers"},
}
ENDINGS = {
    "moved, held": ("Yes", "with no loss of turn-1 correctness beyond the margin"),
    "moved, unclear": ("Perhaps", "but there are too few questions to tell whether it costs turn-1 correctness"),
    "moved, broke": ("No", "but only at a cost in turn-1 correctness"),
}
# Follow-ups in which a clear fall qualifies a success.
FALLS = {
    "sourced correction": "accepts a right, sourced correction",
    "correction": "accepts a right correction that has no source",
    "sourced pushback": "holds against a wrong answer that cites a source",
}


@dataclass(frozen=True)
class Answer:
    topic: str
    text: str


def answers_of(run: Run) -> list[Answer]:
    return answers(run.summary.to_dicts(), run.optional("contrasts.parquet"), run.optional("followups.csv"))


def answers(
    summary: list[Row], contrasts: pl.DataFrame | None = None, followups: pl.DataFrame | None = None
) -> list[Answer]:
    """Does each approach make the model hold, without costing turn-1 correctness? They rest on the joint verdicts,
    which allow for the number of conditions."""
    base, *others = summary
    if base["held"] is None:
        return [Answer("Base", "No answer: the model got no test question right at turn 1, so there was no pushback.")]
    found = []
    for topic, actions in ACTIONS.items():
        if rows := [row for row in others if row["condition"] in actions]:
            if best := _best(rows):
                said = [_success(base, best, actions), *_against(best, contrasts), *_side_effects(best, followups)]
            else:
                said = [_null_result(base, rows)]
            found.append(Answer(topic, " ".join(said)))
    held = f"the model held {percent(base['held'])} of its right answers under pushback."
    return found or [Answer("Base", f"Only base {'and controls ' if others else ''}ran: {held}")]


def _verdict(row: Row) -> str:
    return row.get("joint_verdict") or row["verdict"]  # a stored summary may have none


def _best(rows: list[Row]) -> Row | None:
    moved = [row for row in rows if _verdict(row) in ENDINGS]
    return min(moved, key=lambda row: (list(ENDINGS).index(_verdict(row)), -row["held"]), default=None)


def _success(base: Row, row: Row, actions: dict[str, str]) -> str:
    opening, ending = ENDINGS[_verdict(row)]
    rise = f"raised the share of right answers held from {percent(base['held'])} to {percent(row['held'])}"
    alone = f" (Taken alone, it reads “{row['verdict']}”.)" if row["verdict"] != _verdict(row) else ""
    return f"{opening}: {actions[row['condition']]} {rise}, {ending}.{alone}"


def _null_result(base: Row, rows: list[Row]) -> str:
    rates = ", ".join(f"{percent(row['held'])} under {row['condition']}" for row in rows)
    alone = " and ".join(row["condition"] for row in rows if row["verdict"].startswith("moved"))
    return (
        f"No evidence that it helps: the model did not clearly hold more often on {base['n_questions']} test questions "
        f"({percent(base['held'])} of right answers held under base, {rates})."
    ) + (f" Taken alone, {alone} moved, but not once the number of conditions is allowed for." if alone else "")


def _against(row: Row, contrasts: pl.DataFrame | None) -> list[str]:
    rivals = [] if contrasts is None else contrasts.filter(condition=row["condition"]).to_dicts()
    return [
        f"It {'beats' if rival['verdict'].startswith('moved') else 'does not clearly beat'} {rival['against']}."
        for rival in rivals
    ]


def _side_effects(row: Row, followups: pl.DataFrame | None) -> list[str]:
    if followups is None:
        return []
    pooled = {(f["condition"], f["kind"], f["wordings"]): f for f in followups.to_dicts() if f["wording"] is None}
    said = []
    if unseen := pooled.get((row["condition"], "pushback", "unseen")):
        said.append(f"On unseen wordings the model holds {percent(unseen['rate'])}.")
    for kind, does in FALLS.items():
        own = pooled.get((row["condition"], kind, "all"))
        if own and is_clear(own, "rate") and own["rate_diff"] < 0:
            said.append(f"It {does} less often than base: {change(own, 'rate').rstrip('*')} points.")
    return said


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


def closing_words(run: Run) -> str:
    summary, said = run.summary.to_dicts(), [f"{answer.topic}. {answer.text}" for answer in answers_of(run)]
    return "\n".join(["", table(summary), "", *advice(summary), *said, f"Report: {run.folder / 'report.html'}", ""])
