"""call.json: the last call of the workflow in a run's folder, and how it went."""

import platform
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import psutil
from pydantic import BaseModel, Field

from pushback.storage.files import write_whole
from pushback.storage.formats import FORMAT_VERSION

FILE = "call.json"
State = Literal["running", "finished", "failed", "interrupted"]


class LastCall(BaseModel):
    settings: dict[str, Any]
    state: State = "running"
    message: str = ""  # the progress, or the cause of a failure
    started: float = Field(default_factory=time.time)
    host: str = Field(default_factory=platform.node)
    process: int = Field(default_factory=lambda: psutil.Process().pid)
    format_version: int = FORMAT_VERSION

    def write(self, run: Path) -> None:
        with suppress(OSError):  # a full disk is for the jobs to report
            run.mkdir(parents=True, exist_ok=True)
            write_whole(run / FILE, self.model_dump_json(indent=2))

    @classmethod
    def read(cls, run: Path) -> LastCall | None:
        try:
            call = cls.model_validate_json((run / FILE).read_bytes())
        except OSError, ValueError:
            return None
        if call.state == "running" and call.host == platform.node() and not call._is_alive():
            return call.model_copy(update={"state": "failed", "message": "Snakemake was killed before it could end."})
        return call

    def _is_alive(self) -> bool:
        try:
            process = psutil.Process(self.process)
            # A later process may have been given the same number.
            return process.create_time() < self.started + 1 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False
