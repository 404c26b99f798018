"""pushback figures: files for a paper."""

from pathlib import Path

from pushback.exports.folders import exporting
from pushback.report import comparison
from pushback.report.paper import write_figures, write_paper_files
from pushback.storage.run import Run


def main(folder: Path, to: Path | None) -> None:
    to = to or folder / "figures"
    run = None if comparison.is_in(folder) else Run(folder)
    with exporting(to) as draft:
        if run:
            write_paper_files(run, draft)
        else:
            write_figures(comparison.figures_of(folder), draft)
    print(to)
