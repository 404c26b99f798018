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
        self._is_executing = False
        sys.excepthook = _without_traceback_for_ctrl_c

    def emit(self, record: logging.LogRecord) -> None:
        self._is_executing |= get_event(record) == LogEvent.WORKFLOW_STARTED
        if kind := getattr(record, "pushback", None):
            with suppress(BrokenPipeError):
                print(record.getMessage(), file=sys.stdout if kind == "result" else sys.stderr, flush=True)
        elif self._shows_all or not self._is_executing or _is_news(record):
            self._own.setFormatter(self.formatter)
            self._own.emit(record)


def _is_news(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    if get_event(record) == LogEvent.JOB_ERROR:
        return not any(map(_names_its_error, map(Path, getattr(record, "log", []))))
    if record.levelno < logging.WARNING:
        return message.startswith(WORTH_SHOWING)
    return not any(words in message for words in SAID_OF_ANY_FAILURE)


def _names_its_error(log: Path) -> bool:
    with suppress(OSError):
        return log.read_bytes().startswith(b"Error")
    return False


def _without_traceback_for_ctrl_c(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
    if not issubclass(kind, KeyboardInterrupt):
        sys.__excepthook__(kind, error, at)
