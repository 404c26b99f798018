"""pushback report: the page again, from the tables alone."""

from pathlib import Path

from pushback.report import comparison, page
from pushback.results import Run


def main(folder: Path) -> None:
    text = comparison.render(folder) if comparison.is_in(folder) else page.render(Run(folder))
    draft = folder / "report.draft"
    draft.write_text(text, encoding="utf-8")
    print(draft.replace(folder / "report.html"))
