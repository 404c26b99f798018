"""What a call says, apart from its progress: what it kept, its results, and the errors that its jobs logged."""

import logging
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from snakemake.logging import logger

from pushback.errors import DISK_ADVICE, UserError
from pushback.settings.groups import MessageSettings
from pushback.storage.earlier import EARLIER
from pushback.workflow.jobs import PlannedJob
from pushback.workflow.process import STARTED
lazy from pushback.questions.preview import preview
lazy from pushback.report.answer import closing_words
lazy from pushback.storage.run import Run
lazy from pushback.storage.tables import read_table

SPARE_BYTES = 2**18
EXPORTS = ("figures", "inspect", "*.gguf")


def check_room() -> None:
    """Snakemake needs some room for its own files, and fails obscurely without it."""
    if _is_disk_full():
        raise UserError(_disk_is_full())


def _is_disk_full() -> bool:
    return shutil.disk_usage(".snakemake").free < SPARE_BYTES


def _disk_is_full() -> str:
    return f"The disk is full, at {Path.cwd()}.\n{DISK_ADVICE}"


def say(text: str, kind: Literal["progress", "result", "error", "interruption"] = "progress") -> None:
    """Through Snakemake's logger, so that it reaches the log file too. Our logger plugin goes by `kind`."""
    logger.log(logging.ERROR if kind == "error" else logging.INFO, text, extra={"pushback": kind})


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def tell_kept(run: Path, state: Path | None) -> None:
    if state:
        say(f"The earlier results of {run} are kept in {state}. `pushback history {run.name}` lists what is kept.")
        if exports := [str(path) for pattern in EXPORTS for path in run.glob(pattern)]:
            say(f"Your exports stay as they are, and will not show the new results: {', '.join(exports)}")


def tell_taken(counts: Mapping[tuple[Path, Path], int], is_dry: bool) -> None:
    """`counts` are of jobs that load the model, by their run's folder and the folder that had their results."""
    for (run, source), count in counts.items():
        if count and source != run:
            jobs = "1 model job" if count == 1 else f"{count} model jobs"
            say(f"{run} {'would take' if is_dry else 'took'} the results of {jobs} from {source}")


def tell_left_over(run: Path, files: list[str]) -> None:
    if files:
        names = ", ".join(dict.fromkeys(re.sub("/.*", "/...", file) for file in files))
        say(f"Set aside in {run / EARLIER}, since they do not fit the new results: {names}")


def tell_results(jobs: Iterable[PlannedJob]) -> None:
    """Of a call's jobs, whether they ran or were current."""
    for job in jobs:
        if job.plan.name == "smoke":
            say(f"The smoke job passed.\n{(job.folder / job.outputs[0]).read_text(encoding='utf-8')}", "result")
        elif job.plan.name == "comparison":
            say(f"Comparison: {job.folder / 'report.html'}", "result")
        elif job.plan.name == "report":
            say(closing_words(Run(job.folder)), "result")


def tell_questions(run: Path, settings: MessageSettings) -> None:
    say(f"\n{preview(read_table(run / 'questions.parquet'), settings)}", "result")


def errors_of(logs: Iterable[Path], since: float) -> list[str]:
    """What the jobs that did not finish have logged, each message once."""
    said = {log.read_text(encoding="utf-8"): log for log in logs if log.exists() and log.stat().st_mtime >= since}
    errors = [message.strip() for message in said if message.startswith("Error")]
    if _is_disk_full() and not any(DISK_ADVICE in text for text in errors):
        errors.append(f"Error: {_disk_is_full()}")
    return errors + [
        f"Error: The job of {log} was stopped from outside, perhaps for lack of memory or time. Run the same command "
        "again; finished work is kept. If it recurs, try dtype=bfloat16 or fewer --cores."
        for message, log in said.items()
        if message.startswith(STARTED)
    ]
