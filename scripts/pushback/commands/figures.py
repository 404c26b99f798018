"""pushback figures: files for a paper."""

from pathlib import Path

from pushback.report import comparison
from pushback.report.paper import write_figures, write_paper_files
from pushback.results import Run


def main(folder: Path, to: Path | None) -> None:
    to = to or folder / "figures"
    if comparison.is_in(folder):
        write_figures(comparison.figures_of(folder), to)
    else:
        write_paper_files(Run(folder), to)
    print(to)
