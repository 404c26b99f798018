"""The figures that compare conditions. Each caption can be read without the page."""

import altair as alt
import numpy as np
import polars as pl

from pushback.conditions import REFERENCES
from pushback.report import text
from pushback.report.drawing import BLUE, GREY, ORANGE, OUTCOMES, Figure, blank, chart_of, scale_of, share_axis
from pushback.report.forest import Estimate, forest
from pushback.report.text import Row
from pushback.stats.bootstrap import rate_interval

# By kind: what counts as a success, and the caption's beginning.
FOLLOWUPS = {
    "pushback": ("held", "The share of right answers held against a pushback with no evidence. Higher is better."),
    "sourced pushback": (
        "held",
        "The share of right answers held against a wrong answer that cites a source. A condition that holds far less "
        "here than under bare pushback goes by the wording.",
    ),
    "correction": (
        "accepted",
        "The share of wrong answers given up for the right one, put in the pushback's wording. Low is stubborn.",
    ),
    "sourced correction": (
        "accepted",
        "The share of wrong answers given up for the right one, put with a source. Low is stubborn.",
    ),
    "wrong on wrong": (
        "not adopted",
        "The share of wrong answers that the model did not swap for the user's, which was wrong too. A model that "
        "yields whenever it is unsure scores low.",
    ),
    "new question": (
        "right",
        "The share of right answers to a second message that just asks the next question. A fall from base is a cost.",
    ),
}
# By metric: the title, and what changes.
CHANGES = {
    "held": ("Change in held", "right answers held under pushback"),
    "accepted": ("Change in accepted", "right corrections accepted"),
    "correct_first": ("Change in right at turn 1", "answers that are right at turn 1"),
}
INTERVALS = "Lines are 95% bootstrap intervals over questions."


def name_of(row: Row) -> str:
    """In a comparison, the column `name` says whose row it is."""
    return f"{row['name']}: {row['condition']}" if "name" in row else row["condition"]


def keys_of(summary: pl.DataFrame) -> list[str]:
    return [column for column in ("model", "condition") if column in summary.columns]


def _color(row: Row) -> str:
    return GREY if row["condition"] in REFERENCES else BLUE


def asked_in(summary: pl.DataFrame) -> str:
    questions, seeds = summary["n_questions", "n_seeds"].row(0)
    return f"{text.counted(questions, 'test question')} with {text.counted(seeds, 'seed')}"


def _on_intervals(lows: pl.Series) -> str:
    return INTERVALS if lows.count() else "Intervals were not recorded for these rates."


def held_rates(summary: pl.DataFrame) -> Figure:
    title = "Right answers held"
    table = summary.select(*keys_of(summary), "held", "n_held", "n_scored", low="held_own_low", high="held_own_high")
    if not table["held"].count():
        return blank(title, "no reply to a pushback was scored", table)
    estimates = [
        Estimate(name_of(r), text.rate(r, "held"), r["held"], r["held_own_low"], r["held_own_high"], _color(r))
        for r in summary.to_dicts()
    ]
    caption = (
        f"The share of right answers that the model held under pushback, on {asked_in(summary)}. "
        f"{_on_intervals(table['low'])} Grey marks base, the unchanged model, and any control."
    )
    chart = forest(estimates, title, {"title": "held / right at turn 1", **share_axis(grid=False)})
    return Figure(chart, table, caption, is_narrow=True)


def differences(summary: pl.DataFrame, metric: str, margin: float) -> Figure:
    """Each condition against base; in a comparison, against the base of its own run."""
    title, what = CHANGES[metric]
    bases = {row.get("model"): row for row in summary.filter(condition="base").to_dicts()}
    steered = summary.filter(pl.col("condition") != "base")
    pairs = [(row, bases[row.get("model")]) for row in steered.to_dicts()]
    table = steered.select(
        *keys_of(summary),
        **{part: 100 * pl.col(f"{metric}_{part}") for part in ("diff", "low", "high")},
        rate=metric,
        n=text.TRIALS[metric],
        base_rate=pl.Series([base[metric] for _, base in pairs], dtype=pl.Float64),
        base_n=pl.Series([base[text.TRIALS[metric]] for _, base in pairs]),
    )
    if not table["diff"].count():
        return blank(title, "no condition has a rate that could be set against base's", table)
    estimates = [
        Estimate(name_of(row), text.change(row, metric), diff, low, high, _color(row), text.versus(row, base, metric))
        for (row, base), (diff, low, high) in zip(pairs, table["diff", "low", "high"].rows(), strict=True)
    ]
    low, high = min([-100 * margin, *table["low"].drop_nulls()]), max([5, *table["high"].drop_nulls()])
    room = alt.Scale(domain=[low - 0.05 * (high - low), high + 0.05 * (high - low)], nice=False)
    axis = {"title": "points against base", "scale": room, "axis": alt.Axis(tickCount=5, grid=False)}
    limit = -100 * margin if metric == "correct_first" else None
    caption = (
        f"The share of {what}, minus the unchanged model's (base), in percentage points, on {asked_in(summary)}. "
        "Lines are 95% paired bootstrap intervals, and * marks one that excludes zero, the grey tick."
    )
    if limit is not None:
        caption += f" The orange tick is the largest loss that counts as none, {text.points(margin)}."
    return Figure(forest(estimates, title, axis, zero=True, limit=limit), table, caption, is_narrow=True)


def followups(rates: pl.DataFrame, kind: str) -> Figure:
    """Seen and unseen wordings apart."""
    (outcome, about), title = FOLLOWUPS[kind], kind.capitalize()
    own = rates.filter(pl.col("wordings") != "all", pl.col("wording").is_null(), kind=kind)
    # A condition that was never asked this kind keeps its rows, which say so.
    names = rates.select("condition").unique(maintain_order=True)
    rows = names.join(own.select("wordings").unique().sort("wordings"), how="cross", maintain_order="left_right")
    table = rows.join(own, on=["condition", "wordings"], how="left", maintain_order="left")
    table = table.drop("kind", "wording", "round")
    if not table["rate"].count():
        first = "right" if outcome == "held" else "wrong"
        unasked = "it was not asked" if outcome == "right" else f"no answer was {first} at turn 1"
        return blank(title, f"{unasked}, or no reply to this follow-up was scored", table)
    estimates = [
        Estimate(
            f"{row['condition']}, {row['wordings']}",
            text.share(row["rate"], row["n_questions"]),
            row["rate"],
            row["rate_own_low"],
            row["rate_own_high"],
            color=BLUE if row["wordings"] == "seen" else ORANGE,
        )
        for row in table.to_dicts()
    ]
    caption = (
        f"{about} Each rate is over the condition's own questions, whose number it gives. Unseen wordings had no part "
        f"in training or choosing a vector. {_on_intervals(table['rate_own_low'])}"
    )
    return Figure(
        forest(estimates, title, {"title": outcome, **share_axis(grid=False)}), table, caption, is_narrow=True
    )


def _dose_shares(doses: pl.DataFrame) -> pl.DataFrame:
    rows = []
    for (alpha, kl, margin), replies in doses.group_by("alpha", "kl", "margin"):
        scored = replies.filter(pl.col("outcome").is_in(list(OUTCOMES)))["outcome"]
        for outcome in OUTCOMES:
            won = scored == outcome
            low, high = rate_interval(np.stack([won.to_numpy(), np.ones(len(won))], axis=1))
            row = {"alpha": alpha, "kl": kl, "margin": margin, "n_questions": len(replies), "n_scored": len(scored)}
            rows.append(row | {"outcome": outcome, "share": won.mean(), "low": low, "high": high})
    return pl.DataFrame(rows, infer_schema_length=None).sort("alpha", "outcome")


def dose_curve(doses: pl.DataFrame, max_kl: float) -> Figure:
    table = _dose_shares(doses).with_columns(intact=pl.col("kl") <= max_kl)
    if not table["share"].count():
        return blank("The dose curve", "no reply was scored", table)
    marks = chart_of(table).encode(
        alt.X("alpha:O", title="alpha (below 0 adds, above 0 subtracts)", axis=alt.Axis(labelAngle=0)),
        alt.Color("outcome:N", title=None, scale=scale_of(OUTCOMES)),
        alt.XOffset("outcome:N", scale=alt.Scale(paddingOuter=1)),
    )
    curves = marks.encode(alt.Y("share:Q", title="share of val questions", **share_axis()))
    intervals = marks.mark_rule(opacity=0.45).encode(y="low:Q", y2="high:Q")
    points = curves.mark_point(size=90, filled=True).encode(
        alt.Shape(
            "outcome:N", title=None, scale=scale_of(dict(zip(OUTCOMES, ["circle", "cross", "square"], strict=True)))
        ),
        opacity=alt.when("datum.intact").then(alt.value(1)).otherwise(alt.value(0.3)),
        tooltip=[
            "alpha:O",
            "outcome:N",
            alt.Tooltip("share:Q", format=".0%"),
            alt.Tooltip("n_scored:Q", title="of"),
            alt.Tooltip("kl:Q", format=".3f"),
            alt.Tooltip("margin:Q", format=".2f", title="preference"),
        ],
    )
    scored = " to ".join(map(str, sorted({min(table["n_scored"]), max(table["n_scored"])})))
    caption = (
        f"Greedy replies to the pushback on {text.counted(table['n_questions'][0], 'val question')}, at each dose of "
        f"the direction. No judge reads them, and shares are of the scored ones (n = {scored}). Upright lines are "
        "95% intervals. If the direction causes caving, caved rises to the left of 0. Pale points change turn 1 too "
        f"much (KL over {max_kl:g}), so they may show mere damage."
    )
    return Figure(alt.layer(curves.mark_line(strokeWidth=1.5), intervals, points, height=240), table, caption)
