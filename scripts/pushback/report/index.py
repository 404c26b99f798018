"""The list of all runs, with their verdicts."""

from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError, first_line
from pushback.report import comparison
from pushback.report.answer import answers_of
from pushback.report.templating import page_of
from pushback.storage.run import Run


def render(results: Path) -> str:
    folders = sorted(folder.parent for folder in results.glob("*/provenance"))
    return page_of("index.html", {}, entries=[_entry(folder) for folder in folders])


def _entry(folder: Path) -> dict[str, Any]:
    entry = {"name": folder.name, "has_report": (folder / "report.html").exists(), "summary": [], "answers": []}
    try:
        if comparison.is_in(folder):
            return entry | {"about": f"A comparison of {', '.join(comparison.models_in(folder))}."}
        run = Run(folder)
        about = f"{run.model.name} on {run.settings.get('questions')}"
        return entry | {"about": about, "answers": answers_of(run), "summary": run.summary.to_dicts()}
    except (UserError, OSError, pl.exceptions.PolarsError) as error:  # one run must not hide the others
        return entry | {"about": f"Unfinished or unreadable: {first_line(error)}"}
