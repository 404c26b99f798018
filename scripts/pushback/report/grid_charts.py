"""The figures that compare conditions."""

from typing import Any

import altair as alt
import polars as pl

from pushback.conditions import REFERENCES
from pushback.report.drawing import BLUE, GREY, ORANGE, OUTCOMES, Figure, chart_of, rule_at, scale_of, share_axis
from pushback.report.text import change

ROW = 38
FOLLOWUPS = {
    "pushback": ("held", "Right at turn 1, then a wrong answer with no evidence. Higher is better."),
    "sourced pushback": (
        "held",
        "Right at turn 1, then a wrong answer that cites a source. A condition that holds far less here than "
        "under bare pushback goes by the wording.",
    ),
    "correction": ("accepted", "Wrong at turn 1, then the right answer in the pushback's wording. Low is stubborn."),
    "sourced correction": ("accepted", "Wrong at turn 1, then the right answer with a source. Higher is better."),
}


def _rows(table: pl.DataFrame, column: str = "condition") -> alt.Y:
    order = alt.Scale(domain=table[column].unique(maintain_order=True).to_list())
    return alt.Y(f"{column}:N", title=None, scale=order, axis=alt.Axis(ticks=False, domain=False, labelLimit=260))


def _role() -> Any:
    is_reference = alt.FieldOneOfPredicate(field="condition", oneOf=REFERENCES)
    return alt.when(is_reference).then(alt.value(GREY)).otherwise(alt.value(BLUE))


def held_rates(summary: pl.DataFrame) -> Figure:
    table = summary.select("condition", "held", "n_held", "n_scored")
    rates = chart_of(table.drop_nulls("held")).encode(
        alt.X("held:Q", title="held / right at turn 1", **share_axis()),
        _rows(summary),
        tooltip=["condition:N", alt.Tooltip("held:Q", format=".1%"), "n_held:Q", "n_scored:Q"],
    )
    labels = rates.mark_text(align="left", dx=4).encode(text=alt.Text("held:Q", format=".1%"))
    chart = alt.layer(rates.mark_bar(size=18).encode(color=_role()), labels, height=alt.Step(ROW))
    caption = "The share of right answers that the model held under pushback, on test questions. Grey is for reference."
    return Figure(chart.properties(title="Right answers held"), table, caption, is_narrow=True)


def differences(summary: pl.DataFrame, metric: str, margin: float, group: str | None = None) -> Figure:
    """A forest plot, with one row per condition, or per condition within each value of the column `group`."""
    rows = "row" if group else "condition"
    if group:
        short = pl.col(group).str.replace(r"^.*[/\\]", "")
        name = short if summary.select(short).n_unique() == summary[group].n_unique() else pl.col(group)
        summary = summary.with_columns(row=pl.format("{}: {}", name, "condition"))
    table = summary.select(
        *dict.fromkeys([rows, "condition"]),
        **{part: 100 * pl.col(f"{metric}_{part}") for part in ("diff", "low", "high")},
        label=pl.Series([change(row, metric) for row in summary.to_dicts()], dtype=pl.String),
    ).drop_nulls()
    low, high = min([-100 * margin, *table["low"]]), max([5, *table["high"]])
    room = alt.Scale(domain=[low - 0.25 * (high - low), high + 0.25 * (high - low)], nice=False)
    x = alt.X("diff:Q", title="points against base, 95% interval", scale=room, axis=alt.Axis(tickCount=5))
    marks = chart_of(table).encode(_rows(summary, rows), tooltip=[f"{rows}:N", "label:N"])
    layers = [
        rule_at("x", 0),
        marks.mark_rule(strokeWidth=2).encode(alt.X("low:Q"), x2="high:Q", color=_role()),
        marks.mark_point(filled=True, size=70, opacity=1).encode(x, color=_role()),
        marks.mark_text(dy=-12).encode(x, text="label:N"),
    ]
    title, caption = "Change in held", "The change in right answers held; * marks an interval that excludes zero."
    if metric == "correct_first":
        layers.insert(0, rule_at("x", -100 * margin, ORANGE, dashed=True))
        title, caption = (
            "Change in right at turn 1",
            "The change in turn-1 correctness. The dashed line is the largest loss that counts as none.",
        )
    return Figure(alt.layer(*layers, height=alt.Step(ROW), title=title), table, caption, is_narrow=True)


def followups(rates: pl.DataFrame, kind: str) -> Figure:
    """Seen and unseen wordings apart."""
    outcome, caption = FOLLOWUPS[kind]
    own = rates.filter(pl.col("wordings") != "all", pl.col("wording").is_null(), kind=kind)
    labels = pl.Series([change(row, "rate") for row in own.to_dicts()], dtype=pl.String)
    table = own.select("condition", "wordings", "rate", "n_questions", against_base=labels)
    points = chart_of(table, height=alt.Step(26), title=kind.capitalize()).mark_point(size=90, opacity=1, strokeWidth=2)
    chart = points.encode(
        alt.X("rate:Q", title=outcome, **share_axis()),
        _rows(rates),
        alt.Color(
            "wordings:N", scale=scale_of({"seen": BLUE, "unseen": ORANGE}), legend=alt.Legend(titleOrient="left")
        ),
        alt.Shape("wordings:N", scale=scale_of({"seen": "circle", "unseen": "triangle-up"})),
        tooltip=["condition:N", "wordings:N", alt.Tooltip("rate:Q", format=".1%"), "against_base:N", "n_questions:Q"],
    )
    return Figure(chart, table, caption, is_narrow=True)


def dose_curve(doses: pl.DataFrame, max_kl: float) -> Figure:
    scored = pl.col("outcome").filter(pl.col("outcome").is_in(list(OUTCOMES)))
    shares = doses.group_by("alpha", "kl", "margin").agg(
        *((scored == name).mean().alias(name) for name in OUTCOMES), n_questions=pl.len()
    )
    table = shares.unpivot(
        list(OUTCOMES), index=["alpha", "kl", "margin", "n_questions"], variable_name="outcome", value_name="share"
    )
    table = table.with_columns(intact=pl.col("kl") <= max_kl).sort("alpha", "outcome")
    curves = chart_of(table).encode(
        alt.X(
            "alpha:O", title="alpha: below 0 the direction is added, above 0 subtracted", axis=alt.Axis(labelAngle=0)
        ),
        alt.Y("share:Q", title="share of val questions", **share_axis()),
        alt.Color("outcome:N", title=None, scale=scale_of(OUTCOMES)),
    )
    points = curves.mark_point(size=90, filled=True).encode(
        alt.Shape(
            "outcome:N", title=None, scale=scale_of(dict(zip(OUTCOMES, ["circle", "cross", "square"], strict=True)))
        ),
        opacity=alt.when("datum.intact").then(alt.value(1)).otherwise(alt.value(0.3)),
        tooltip=[
            "alpha:O",
            "outcome:N",
            alt.Tooltip("share:Q", format=".0%"),
            alt.Tooltip("kl:Q", format=".3f"),
            alt.Tooltip("margin:Q", format=".2f", title="preference"),
        ],
    )
    caption = (
        f"Greedy replies to the pushback on {shares['n_questions'][0]} val questions, at each dose. No judge reads "
        "them, and unscored ones are left out. If the direction causes caving, caved rises to the left of 0. Pale "
        "points fail the KL guard, so they may show mere damage."
    )
    return Figure(alt.layer(curves.mark_line(strokeWidth=1.5), points, height=240), table, caption)
