"""Files for a paper: each figure with its data and caption, and the grid as a LaTeX table."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl
import vl_convert

from pushback.report import text
from pushback.report.drawing import VEGA_LITE, Figure
from pushback.report.figures import figures_of
from pushback.results import Run
from pushback.spreadsheets import as_text

WIDTH, NARROW_WIDTH, PNG_SCALE = 600, 300, 3
LATEX = str.maketrans({"%": r"\%", "_": r"\_", "*": "$^*$", "-": "$-$", "+": "$+$"})


def write_paper_files(run: Run, folder: Path) -> None:
    write_figures(figures_of(run), folder)
    (folder / "grid.tex").write_text(latex_table(run.summary.to_dicts()), encoding="utf-8")


def write_figures(figures: Mapping[str, Figure], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        svg = vl_convert.vegalite_to_svg(
            figure.spec() | {"width": NARROW_WIDTH if figure.is_narrow else WIDTH}, VEGA_LITE
        )
        (folder / f"{name}.svg").write_text(svg, encoding="utf-8")
        (folder / f"{name}.pdf").write_bytes(vl_convert.svg_to_pdf(svg))
        (folder / f"{name}.png").write_bytes(vl_convert.svg_to_png(svg, PNG_SCALE))
        (folder / f"{name}.txt").write_text(f"{figure.caption}\n", encoding="utf-8")
        figure.table.with_columns(pl.col(pl.String).map_elements(as_text, pl.String)).write_csv(folder / f"{name}.csv")


def latex_table(summary: list[text.Row]) -> str:
    """It needs the package booktabs. Its cells hold only our own words and numbers."""
    header, *rows = (
        " & ".join(cell.translate(LATEX) for cell in line) + r" \\" for line in [text.HEADER, *map(text.cells, summary)]
    )
    return "\n".join(
        [r"\begin{tabular}{lrlrll}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
    )
