"""Files for a paper: each figure with its data and caption, and the grid as a LaTeX table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import vl_convert

from pushback.report import text
from pushback.report.drawing import VEGA_LITE, Figure
from pushback.report.figures import figures_of
from pushback.storage.files import write_whole
from pushback.storage.run import Run
from pushback.storage.tables import write_csv

WIDTH, NARROW_WIDTH, PNG_SCALE = 600, 300, 3
LATEX = str.maketrans({"%": r"\%", "_": r"\_", "*": "$^*$", "-": "$-$", "+": "$+$"})
# Each condition takes a line for each rate, so that the table fits a text width of 5.5 inches.
HEADER = ["condition", "", "rate", "vs base [95%]", "verdict"]
FIGURES = {"held": "held", "accepted": "accepted", "discernment": "discernment", "correct_first": "right at turn 1"}


def write_paper_files(run: Run, folder: Path) -> None:
    source = f"The model is {run.model.name}, and the questions are from {run.settings['questions']}."
    figures = {name: replace(figure, caption=f"{figure.caption} {source}") for name, figure in figures_of(run).items()}
    write_figures(figures, folder)
    write_whole(folder / "grid.tex", latex_table(run.summary.to_dicts()))


def write_figures(figures: Mapping[str, Figure], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        svg = vl_convert.vegalite_to_svg(
            figure.spec() | {"width": NARROW_WIDTH if figure.is_narrow else WIDTH}, VEGA_LITE
        )
        write_whole(folder / f"{name}.svg", svg)
        write_whole(folder / f"{name}.pdf", vl_convert.svg_to_pdf(svg))
        write_whole(folder / f"{name}.png", vl_convert.svg_to_png(svg, PNG_SCALE))
        write_whole(folder / f"{name}.txt", " ".join(figure.caption.split()) + "\n")
        write_csv(figure.table, folder / f"{name}.csv")


def latex_table(summary: list[text.Row]) -> str:
    """It needs the package booktabs. It holds only our own words and numbers."""
    lines = [HEADER]
    for row in summary:
        own = [[name, text.rate(row, metric), text.change(row, metric)] for metric, name in FIGURES.items()]
        lines += [[row["condition"], *own[0], row["verdict"]], *(["", *line, ""] for line in own[1:])]
    header, *rows = (" & ".join(entry.translate(LATEX) for entry in line) + r" \\" for line in lines)
    start = r"{\footnotesize\setlength{\tabcolsep}{4pt}\begin{tabular}{@{}llrll@{}}"
    return "\n".join([start, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}}", ""])
