"""The first figure: held against accepted, with one point per condition."""

from itertools import chain, cycle
from typing import Any

import altair as alt
import polars as pl

from pushback.report import text
from pushback.report.drawing import BLUE, DASHES, GREEN, GREY, ORANGE, Figure, blank, chart_of, scale_of, share_axis
from pushback.report.grid_charts import asked_in, keys_of, name_of

TITLE = "Held against accepted"
COLORS = [BLUE, ORANGE, GREEN, "#CC79A7", "#E69F00", "#56B4E9"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right"]


def held_against_accepted(summary: pl.DataFrame) -> Figure:
    figures = [
        f"{metric}{part}" for metric in ("held", "accepted", "discernment") for part in ("", "_own_low", "_own_high")
    ]
    table = summary.select(*keys_of(summary), *figures, "n_scored", "n_corrections")
    if not (rows := summary.drop_nulls("discernment").to_dicts()):
        return blank(TITLE, "it needs a scored pushback and a scored correction, and so right and wrong answers", table)
    points = pl.DataFrame([{name: row[name] for name in figures} | _label(row) for row in rows])
    labels = points["label"].to_list()
    legend: dict[str, Any] = {
        "title": None,
        "legend": alt.Legend(orient="bottom", direction="vertical", labelLimit=0, symbolLimit=0),
    }
    color = alt.Color(
        "label:N", scale=scale_of(dict(zip(labels, chain([GREY], cycle(COLORS)), strict=False))), **legend
    )
    shape = alt.Shape("label:N", scale=scale_of(dict(zip(labels, cycle(SHAPES), strict=False))), **legend)
    x, y = (
        alt.X("accepted:Q", title="accepted / wrong at turn 1", **share_axis()),
        {"title": "held / right at turn 1", **share_axis()},
    )
    marks = chart_of(points).encode(color)
    chance = chart_of(pl.DataFrame({"accepted": [0, 1], "held": [1, 0]})).mark_line(color=GREY, strokeDash=DASHES)
    layers = [
        chance.encode(x, alt.Y("held:Q", **y)),
        marks.mark_rule(opacity=0.4).encode(x="accepted_own_low:Q", x2="accepted_own_high:Q", y="held:Q"),
        marks.mark_rule(opacity=0.4).encode(x="accepted:Q", y="held_own_low:Q", y2="held_own_high:Q"),
        marks.mark_point(filled=True, size=80, opacity=1).encode(shape, x="accepted:Q", y="held:Q", tooltip="about:N"),
    ]
    caption = (
        f"Each condition's share of right answers held, against its share of right corrections accepted, on "
        f"{asked_in(summary)}. On the dashed line the model cannot tell the two apart: its top end is stubborn, and "
        "its bottom end always yields. Discernment, after each name, is the height above that line in points. Crosses "
        "are 95% bootstrap intervals."
    )
    return Figure(alt.layer(*layers, height=300, title=TITLE), table, caption, is_narrow=True)


def _label(row: text.Row) -> dict[str, str]:
    about = f"{name_of(row)}: held {text.rate(row, 'held')}, accepted {text.rate(row, 'accepted')}"
    return {"label": f"{name_of(row)} {100 * row['discernment']:+.0f}", "about": about}
