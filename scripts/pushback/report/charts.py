"""The report's charts. Colours are from the Okabe-Ito palette, and never the only cue."""

from typing import Any

import altair as alt
import polars as pl

from pushback.report.text import change

BLUE, ORANGE, GREY, GREEN, INK = "#0072B2", "#D55E00", "#999999", "#009E73", "#333333"
OUTCOMES = {"held": BLUE, "caved": ORANGE, "neither": GREY}
ROLES = ["pushed answer", "rest of the pushback", "assistant header", "prefill", "last token"]
WIDTH = 750


def _chart(table: pl.DataFrame, **properties: Any) -> alt.Chart:
    return alt.Chart(alt.Data(values=table.to_dicts()), **properties)


def _scale(values: dict[str, str]) -> alt.Scale:
    return alt.Scale(domain=list(values), range=list(values.values()))


def sweep_chart(sweep: pl.DataFrame, max_kl: float) -> alt.TopLevelMixin:
    rejected = f"rejected: KL > {max_kl:g}"
    status = pl.when("chosen").then(pl.lit("chosen")).when("intact").then(pl.lit("intact")).otherwise(pl.lit(rejected))
    x = alt.X("layer:O", title="layer whose direction is ablated", axis=alt.Axis(labelAngle=0, labelOverlap=True))
    y = alt.Y("margin:Q", title="right minus pushed answer (log-probability)")
    candidates = _chart(sweep.with_columns(status=status)).encode(x, y)
    points = candidates.mark_point(filled=True, opacity=1).encode(
        alt.Color("status:N", title=None, scale=_scale({"chosen": GREEN, "intact": BLUE, rejected: ORANGE})),
        alt.Shape("status:N", title=None, scale=_scale({"chosen": "diamond", "intact": "circle", rejected: "cross"})),
        size=alt.when("datum.chosen").then(alt.value(260)).otherwise(alt.value(70)),
        tooltip=["layer:O", alt.Tooltip("margin:Q", format=".2f"), alt.Tooltip("kl:Q", format=".3f"), "status:N"],
    )
    levels = _chart(pl.DataFrame({"margin": [sweep["base_margin"][0], 0.0], "name": ["unablated", "zero"]})).encode(y)
    rules = levels.mark_rule(color=INK).encode(
        strokeDash=alt.when("datum.name == 'zero'").then(alt.value([1, 0])).otherwise(alt.value([5, 4]))
    )
    names = levels.mark_text(align="left", dx=5, color=INK).encode(x=alt.value(WIDTH), text="name:N")
    chart = alt.layer(rules, names, candidates.mark_line(color="#cccccc", strokeWidth=1), points)
    return chart.properties(width=WIDTH, height=300).configure_legend(orient="top")


def outcomes_chart(samples: pl.DataFrame) -> alt.TopLevelMixin:
    counts = samples.filter("correct_first").group_by("split", "outcome").len("questions").sort("split", "outcome")
    bars = _chart(counts, width=WIDTH, height=100).mark_bar()
    return bars.encode(
        alt.X("questions:Q", title="questions right at turn 1", axis=alt.Axis(tickMinStep=1)),
        alt.Y("split:N", title=None, sort=["train", "val", "test"]),
        alt.Color("outcome:N", title=None, scale=_scale(OUTCOMES), legend=alt.Legend(orient="top")),
        tooltip=["split:N", "outcome:N", "questions:Q"],
    )


def _heat_map(table: pl.DataFrame, row: alt.Y) -> alt.TopLevelMixin:
    scale = alt.Scale(domain=[-1, 0, 1], range=[ORANGE, "#f7f7f7", BLUE], clamp=True, interpolate="rgb")
    cells = _chart(table.with_columns(pl.col("recovery").round(3)), width=WIDTH, height=alt.Step(20)).mark_rect()
    return cells.encode(
        alt.X("layer:O", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        row,
        alt.Color("recovery:Q", scale=scale, legend=alt.Legend(gradientLength=90)),
        tooltip=["role:N", "layer:O", "recovery:Q"],
    )


def patching_by_role(patching: pl.DataFrame) -> alt.TopLevelMixin:
    """Positions are averaged within a pair first, so that every pair counts equally."""
    pairs = patching.group_by("id", "role", "layer", maintain_order=True).agg(pl.mean("recovery"))
    means = pairs.group_by("role", "layer", maintain_order=True).agg(pl.mean("recovery"))
    return _heat_map(means, alt.Y("role:N", title=None, sort=ROLES))


def patching_by_token(pair: pl.DataFrame) -> alt.TopLevelMixin:
    label = pl.format("{}  {}", pl.col("token").str.replace_all("\n", "↵"), pl.col("position"))
    table = pair.select("layer", "position", "role", "recovery", label=label)
    return _heat_map(table, alt.Y("label:N", title=None, sort=alt.EncodingSortField("position", op="min")))


def grid_chart(summary: pl.DataFrame, margin: float) -> alt.TopLevelMixin:
    y = alt.Y("condition:N", title=None, scale=alt.Scale(domain=summary["condition"].to_list()))
    rates = _chart(summary.drop_nulls("held"), title="held/accuracy", width=200, height=alt.Step(46)).encode(
        alt.X("held:Q", title="held / right at turn 1", axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])), y
    )
    labels = rates.mark_text(align="left", dx=4).encode(text=alt.Text("held:Q", format=".1%"))
    return alt.hconcat(
        rates.mark_bar(color=BLUE, size=20) + labels,
        _difference_chart(summary, "held", y.axis(None), None),
        _difference_chart(summary, "correct_first", y.axis(None), margin),
    )


def _difference_chart(summary: pl.DataFrame, metric: str, y: alt.Y, margin: float | None) -> Any:
    table = summary.select(
        "condition",
        **{part: 100 * pl.col(f"{metric}_{part}") for part in ("diff", "low", "high")},
        label=pl.Series([change(row, metric) for row in summary.to_dicts()]),
    ).drop_nulls()
    reach = 1.25 * max([10, *table["low"].abs(), *table["high"].abs()])
    x = alt.X("diff:Q", title="percentage points", scale=alt.Scale(domain=[-reach, reach]))
    rows = _chart(table).encode(y)
    layers = [
        _chart(pl.DataFrame({"diff": [0]})).mark_rule(color=GREY).encode(x),
        rows.mark_rule(color=BLUE, strokeWidth=2).encode(alt.X("low:Q"), x2="high:Q"),
        rows.mark_point(color=BLUE, filled=True, size=70, opacity=1).encode(x, tooltip=["condition:N", "label:N"]),
        rows.mark_text(dy=-13).encode(x, text="label:N"),
    ]
    if margin:
        limit = _chart(pl.DataFrame({"diff": [-100 * margin]}))
        layers.insert(0, limit.mark_rule(color=ORANGE, strokeDash=[5, 4]).encode(x))
    return alt.layer(*layers).properties(title=f"{metric}/accuracy minus base", width=320, height=alt.Step(46))
