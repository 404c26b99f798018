"""pushback report: the page again, from the tables alone."""

from pathlib import Path

from pushback.report import comparison, page
from pushback.storage.files import write_whole
from pushback.storage.run import Run


def main(folder: Path) -> None:
    text = comparison.render(folder) if comparison.is_in(folder) else page.render(Run(folder))
    write_whole(folder / "report.html", text)
    print(folder / "report.html")
