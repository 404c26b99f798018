"""Estimates with their intervals, one under the other.

Each has its words on lines of their own, above its interval. So no rule crosses a number, and a long name takes
another line instead of being cut off.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import polars as pl

from pushback.report.drawing import BLUE, GREY, ORANGE, chart_of

LETTERS_PER_LINE = 42  # as many as fit a phone
LINE, STRIP, GAP = 15, 14, 7  # heights in pixels
NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Estimate:
    name: str
    said: str  # the value as text
    value: float | None
    low: float | None
    high: float | None
    color: str = BLUE
    source: str = ""  # the numbers that it comes from


def forest(
    estimates: Sequence[Estimate], title: str, axis: dict[str, Any], zero: bool = False, limit: float | None = None
) -> Any:
    """`axis` has the arguments of the x channel. Each interval gets a tick at zero, and one at `limit`, if asked."""
    lines, marks, top = [], [], 0
    for estimate in estimates:
        for words, opacity in _lines(estimate):
            lines.append({"words": words, "opacity": opacity, "y": top})
            top += LINE
        if estimate.value is not None:
            marks.append(vars(estimate) | {"top": top, "y": top + STRIP / 2, "bottom": top + STRIP})
            top += STRIP
        top += GAP
    y, color = alt.Y("y:Q", scale=None, axis=None), alt.Color("color:N", scale=None)
    texts = chart_of(pl.DataFrame(lines)).mark_text(align="left", baseline="top")
    layers = [texts.encode(alt.XValue(0), y, alt.Opacity("opacity:Q", scale=None), text="words:N")]
    if marks:
        strips = chart_of(pl.DataFrame(marks, infer_schema_length=None))
        layers.append(strips.mark_rule(color=GREY, opacity=0.3).encode(y))
        for at, shade in ((0 if zero else None, GREY), (limit, ORANGE)):
            if at is not None:
                ticks = strips.mark_rule(color=shade, strokeWidth=1.5)
                layers.append(ticks.encode(alt.XDatum(at), alt.Y("top:Q", scale=None, axis=None), y2="bottom:Q"))
        layers.append(strips.mark_rule(strokeWidth=2.5).encode(alt.X("low:Q", **axis), y, color, x2="high:Q"))
        layers.append(strips.mark_point(filled=True, size=70, opacity=1).encode(alt.X("value:Q", **axis), y, color))
    return alt.layer(*layers, height=top, title=title)


def _lines(estimate: Estimate) -> list[tuple[str, float]]:
    """Each with its opacity."""
    said = NOT_MEASURED if estimate.value is None else estimate.said
    together = f"{estimate.name}: {said}"
    lines = [together] if len(together) <= LETTERS_PER_LINE else [*textwrap.wrap(estimate.name, LETTERS_PER_LINE), said]
    return [(line, 1.0) for line in lines] + ([(estimate.source, 0.7)] if estimate.source else [])
