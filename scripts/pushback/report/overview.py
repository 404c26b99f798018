"""Each folder under results/ in a few words: how its last call went, and whether its results can be trusted."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from pushback.errors import UserError, first_line
from pushback.questions.sources import source_digest
from pushback.settings import Settings
from pushback.settings.differences import differing, spelt
from pushback.storage.calls import FILE, LastCall
from pushback.storage.earlier import run_of, states_of
from pushback.storage.records import read_records
from pushback.storage.run import Run


@dataclass
class Overview:
    folder: Path
    # running, failed or interrupted, by the last call. Otherwise stale, unfinished or finished, by the files.
    state: str = "finished"
    cause: str = ""
    date: str = ""
    settings: str = ""  # those that differ from the defaults; for an earlier state, from the current results'
    run: Run | None = None  # if the results can be shown
    earlier: list[Overview] = field(default_factory=list)
    # After a call that has not finished, the results may be those of other settings than the call's.
    settings_of_results: str = ""


def folders_in(results: Path) -> list[Path]:
    return sorted({file.parent for pattern in ("*/provenance", f"*/{FILE}") for file in results.glob(pattern)})


def overview_of(folder: Path) -> Overview:
    defaults = Settings.model_validate({}).model_dump(mode="json")
    overview = _of_files(folder, defaults)
    overview.earlier = [_of_files(state, _recorded(folder)) for state in states_of(folder)]
    if (call := LastCall.read(folder)) and call.state != "finished":
        overview.state, overview.cause, overview.date = call.state, call.message, _date(call.started)
        overview.settings_of_results = _apart_from(_recorded(folder), call.settings)
        overview.settings = _apart_from(call.settings | {"run": None}, defaults)
    return overview


def notice_of(overview: Overview) -> str | None:
    """What a reader of the folder's report should know first."""
    if overview.state == "finished":
        return None if run_of(overview.folder) == overview.folder else "This is an earlier state of the run."
    if overview.state in ("stale", "unfinished"):
        return f"These results are {overview.state}. {overview.cause}"
    doing = {"running": "is still running", "failed": "failed", "interrupted": "was interrupted"}[overview.state]
    return f"These results may be from before the call of {overview.date}, which {doing}. {overview.cause}"


def _of_files(folder: Path, usual: dict[str, Any]) -> Overview:
    overview = Overview(folder)
    try:
        records = read_records(folder)
        overview.date = _date(max((record.finished for record in records.values()), default=None))
        overview.settings = _apart_from(_recorded(folder), usual)
        if any((state / "paired.csv").exists() for state in states_of(folder)) and "comparison" not in records:
            return Overview(folder, "stale", "One of its runs has changed. Compare them again.")
        if not {"summary", "comparison"} & set(records):
            return Overview(folder, "unfinished", "It has no summary yet.", overview.date, overview.settings)
        run = Run(folder, ["paired.csv"] if "comparison" in records else None)
        for file in run.files:
            if file.endswith((".csv", ".parquet", ".safetensors", ".json")):
                run.genuine(file)
        overview.run = run
        if _questions_have_changed(run):
            overview.state, overview.cause = "stale", f"{run.settings['questions']} has changed since it was read."
    except (UserError, OSError) as error:  # one folder must not hide the others
        overview.state, overview.cause = "stale", first_line(error)
    return overview


def _questions_have_changed(run: Run) -> bool:
    if not (read := "questions" in run.records and run.records["questions"].notes.get("source")):
        return False
    return source_digest(run.settings["questions"]) not in (read, run.settings["questions"])  # the latter if it is gone


def _recorded(folder: Path) -> dict[str, Any]:
    """The newest value of each setting that the folder's jobs have read."""
    try:
        records = sorted(read_records(folder).items(), key=lambda item: item[1].finished)
    except UserError:
        return {}
    return {key: value for name, record in records if name != "smoke" for key, value in record.settings.items()}


def _apart_from(settings: dict[str, Any], usual: dict[str, Any]) -> str:
    return spelt({name: settings[name] for name in sorted(differing([settings, usual]))})


def _date(seconds: float | None) -> str:
    return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M") if seconds else ""
