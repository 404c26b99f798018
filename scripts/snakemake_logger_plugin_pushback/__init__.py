"""A logger plugin, which Snakemake finds by this package's name, and which profiles/default selects.

While jobs run, it shows the workflow's own lines, and of Snakemake's only the warnings and the errors that nothing else
explains. Snakemake's log file keeps everything.
"""

import logging
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType

from snakemake.logging import ColorizingTextHandler, get_event
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

# Snakemake says these of every job that fails, whatever the cause.
SAID_OF_ANY_FAILURE = (
    "CalledProcessError",
    "Exiting because a job",
    "At least one job did not complete",
    "Restored previous version",
)
WORTH_SHOWING = ("Nothing to be done", "Trying to restart", "Creating conda environment", "Waiting at most")


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    all: bool = field(default=False, metadata={"help": "Show Snakemake's own output too."})


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        common = self.common_settings
        self._own = ColorizingTextHandler(common.nocolor, sys.stdout if common.stdout else sys.stderr)
        self._shows_all = common.dryrun or common.verbose or getattr(self.settings, "all", False)
        self._is_executing = self._is_interrupted = False
        self._errors: set[str] = set()
        sys.excepthook = _without_traceback_for_ctrl_c

    def emit(self, record: logging.LogRecord) -> None:
        self._is_executing |= get_event(record) == LogEvent.WORKFLOW_STARTED
        is_job_error = get_event(record) == LogEvent.JOB_ERROR
        causes = list(filter(None, map(_error_in, getattr(record, "log", [])))) if is_job_error else []
        if kind := getattr(record, "pushback", None):
            self._is_interrupted |= kind == "interruption"  # the jobs that fail from here on were stopped on purpose
            self._print(record.getMessage(), kind)
        elif (
            self._shows_all or not self._is_executing or (_is_news(record) and not causes and not self._is_interrupted)
        ):
            self._own.setFormatter(self.formatter)
            self._own.emit(record)
        for cause in causes:  # at once, since the call ends only after its other jobs have
            self._print(cause, "error")

    def _print(self, text: str, kind: str) -> None:
        """Each error once, however many jobs it stops."""
        if kind == "error":
            if text in self._errors:
                return
            self._errors.add(text)
        with suppress(BrokenPipeError):
            print("\n" * (kind == "error") + text, file=sys.stdout if kind == "result" else sys.stderr, flush=True)


def _is_news(record: logging.LogRecord) -> bool:
    if record.levelno < logging.WARNING:
        return record.getMessage().startswith(WORTH_SHOWING)
    return not any(words in record.getMessage() for words in SAID_OF_ANY_FAILURE)


def _error_in(log: str) -> str | None:
    with suppress(OSError, ValueError):
        if (said := Path(log).read_text(encoding="utf-8").strip()).startswith("Error"):
            return said
    return None


def _without_traceback_for_ctrl_c(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
    if not issubclass(kind, KeyboardInterrupt):
        sys.__excepthook__(kind, error, at)
