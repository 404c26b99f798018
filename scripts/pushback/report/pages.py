"""The page of a folder under results/, be it a run's or a comparison's."""

from pathlib import Path

from pushback.report import comparison, page
from pushback.storage.run import Run


def page_in(folder: Path, notice: str | None = None) -> str:
    return comparison.render(folder, notice) if comparison.is_in(folder) else page.render(Run(folder), notice)
