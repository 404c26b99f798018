"""pushback report: the page again, from the tables alone."""

from pathlib import Path

from pushback.report.pages import page_in
from pushback.storage.files import write_whole


def main(folder: Path) -> None:
    write_whole(folder / "report.html", page_in(folder))
    print(folder / "report.html")
