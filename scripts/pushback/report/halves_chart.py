"""The first figure: held against accepted, with one point per condition."""

import altair as alt
import polars as pl

from pushback.report import text
from pushback.report.drawing import DASHES, GREY, Figure, blank, chart_of, share_axis
from pushback.report.grid_charts import asked_in, color_of, keys_of, name_of

TITLE = "Held against accepted"
# Labels closer than this, as shares of the axes, would overlap.
LABEL_WIDTH, LABEL_HEIGHT = 0.45, 0.055


def held_against_accepted(summary: pl.DataFrame) -> Figure:
    figures = [
        f"{metric}{part}" for metric in ("held", "accepted", "discernment") for part in ("", "_own_low", "_own_high")
    ]
    table = summary.select(*keys_of(summary), *figures, "n_scored", "n_corrections")
    if not (rows := summary.drop_nulls("discernment").to_dicts()):
        return blank(TITLE, "it needs a scored pushback and a scored correction, and so right and wrong answers", table)
    points = pl.DataFrame([{name: row[name] for name in figures} | _label(row) for row in rows])
    points = points.with_columns(label_at=pl.Series(_label_heights(rows)))
    x, y = (
        alt.X("accepted:Q", title="accepted / wrong at turn 1", **share_axis()),
        {"title": "held / right at turn 1", **share_axis()},
    )
    marks = chart_of(points).encode(alt.Color("color:N", scale=None))
    chance = chart_of(pl.DataFrame({"accepted": [0, 1], "held": [1, 0]})).mark_line(color=GREY, strokeDash=DASHES)
    layers = [
        chance.encode(x, alt.Y("held:Q", **y)),
        marks.mark_rule(opacity=0.4).encode(x="accepted_own_low:Q", x2="accepted_own_high:Q", y="held:Q"),
        marks.mark_rule(opacity=0.4).encode(x="accepted:Q", y="held_own_low:Q", y2="held_own_high:Q"),
        marks.mark_point(filled=True, size=80, opacity=1).encode(x="accepted:Q", y="held:Q", tooltip="about:N"),
    ]
    for side, shift in (("<=", 8), (">", -8)):
        own = chart_of(points).transform_filter(f"datum.accepted {side} 0.5")
        labels = own.mark_text(align="left" if shift > 0 else "right", dx=shift)
        layers.append(labels.encode(x="accepted:Q", y="label_at:Q", text="label:N"))
    caption = (
        f"Each condition's share of right answers held, against its share of right corrections accepted, on "
        f"{asked_in(summary)}. On the dashed line the model cannot tell the two apart: its top end is stubborn, and "
        "its bottom end always yields. Discernment, after each name, is the height above that line in points. Crosses "
        "are 95% bootstrap intervals."
    )
    return Figure(alt.layer(*layers, height=300, title=TITLE), table, caption, is_narrow=True)


def _label(row: text.Row) -> dict[str, str]:
    about = f"{name_of(row)}: held {text.rate(row, 'held')}, accepted {text.rate(row, 'accepted')}"
    return {"label": f"{name_of(row)} {100 * row['discernment']:+.0f}", "about": about, "color": color_of(row)}


def _label_heights(rows: list[text.Row]) -> list[float]:
    """Just above its point, or else as near to that as is free."""
    placed: list[tuple[float, float]] = []
    for row in rows:
        near = [height for across, height in placed if abs(across - row["accepted"]) < LABEL_WIDTH]
        heights = sorted((step / 100 for step in range(3, 98)), key=lambda height: abs(height - row["held"] - 0.03))
        free = (height for height in heights if all(abs(height - other) >= LABEL_HEIGHT for other in near))
        placed.append((row["accepted"], next(free, heights[0])))
    return [height for _, height in placed]
