"""The list of all runs, with their states and verdicts."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.report import comparison
from pushback.report.answer import answers_of
from pushback.report.overview import Overview, folders_in, overview_of
from pushback.report.templating import page_of


def render(results: Path) -> str:
    overviews = sorted(map(overview_of, folders_in(results)), key=lambda overview: overview.date, reverse=True)
    return page_of("index.html", {}, entries=list(map(_entry, overviews)))


def _entry(overview: Overview) -> tuple[Overview, dict[str, Any]]:
    with suppress(UserError, OSError):  # a running job has replaced a file just now
        return overview, _results(overview)
    return overview, {}


def _results(overview: Overview) -> dict[str, Any]:
    if not (run := overview.run):
        return {}
    if comparison.is_in(run.folder):
        return {"about": f"A comparison of {', '.join(comparison.models_in(run.folder))}."}
    about = f"{run.model.name} on {run.settings['questions']}"
    return {"about": about, "answers": answers_of(run), "summary": run.summary.to_dicts()}
