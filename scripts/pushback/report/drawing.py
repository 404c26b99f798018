"""What every chart shares. Colours are from the Okabe-Ito palette, and never the only cue."""

from dataclasses import dataclass
from typing import Any

import altair as alt
import polars as pl

BLUE, ORANGE, GREY, GREEN = "#0072B2", "#D55E00", "#8c8c8c", "#009E73"
OUTCOMES = {"held": BLUE, "caved": ORANGE, "neither": GREY}
DASHES = [5, 4]
VEGA_LITE = alt.SCHEMA_VERSION.rpartition(".")[0]
LABELS = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"}
STYLE = {
    "axis": LABELS,
    "legend": LABELS | {"orient": "top", "symbolOpacity": 1},
    "title": {"fontSize": 14, "anchor": "start"},
    "text": {"fontSize": 12},
    "view": {"stroke": None},
}


@dataclass(frozen=True)
class Figure:
    """One view with no width of its own, so that it fits a phone, a page or a paper's column."""

    chart: Any
    table: pl.DataFrame  # what it shows
    caption: str
    is_narrow: bool = False

    def spec(self) -> dict[str, Any]:
        """Vega-Lite."""
        return self.chart.to_dict(validate=False) | {"config": STYLE}


def chart_of(table: pl.DataFrame, **properties: Any) -> alt.Chart:
    return alt.Chart({"values": table.to_dicts()}, **properties)


def blank(title: str, reason: str, table: pl.DataFrame) -> Figure:
    """In place of a chart with no data, whose bare axes would look like a measured zero."""
    words = chart_of(pl.DataFrame({"words": ["Not measured"]}), height=30, title=title).mark_text(align="left")
    chart = words.encode(alt.XValue(0), text="words:N")
    return Figure(chart, table, f"{title} could not be measured: {reason}.", is_narrow=True)


def scale_of(values: dict[str, Any]) -> alt.Scale:
    return alt.Scale(domain=list(values), range=list(values.values()))


def layer_axis(title: str = "layer") -> alt.X:
    return alt.X("layer:O", title=title, axis=alt.Axis(labelAngle=0, labelOverlap=True, labelSeparation=4))


def share_axis(grid: bool = True) -> dict[str, Any]:
    return {"axis": alt.Axis(format="%", tickCount=5, grid=grid), "scale": alt.Scale(domain=[0, 1])}


def rule_at(channel: str, value: float, color: str = GREY, dashed: bool = False) -> alt.Chart:
    line = chart_of(pl.DataFrame({"at": [value]})).mark_rule(color=color, strokeDash=DASHES if dashed else [1, 0])
    return line.encode(**{channel: alt.datum(value)})
