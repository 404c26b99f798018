"""What the rules share: each job's settings and fingerprint, and whether its result is out of date."""

import functools
import os
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pushback.digests import digest_code, digest_value
from pushback.errors import explained
from pushback.provenance import FORMAT_VERSION, is_current, read_records
from pushback.settings import Settings

SCRIPTS = Path(__file__).parent
MARKERS = Path(".snakemake/outdated")
_records = functools.cache(read_records)  # as they were when the call began


@dataclass
class Step:
    """A job's fingerprint covers the settings that it `reads`, the code that its `script` imports, and `source`: a
    digest of anything that it reads from outside the run's folder. Its inputs are compared by content."""

    runs: Mapping[str, Settings]
    is_submitted: bool  # this process is a cluster's job, and the submit host has judged what is out of date
    name: str  # of its record and its log; may hold wildcards
    script: str
    reads: Sequence[str] | Callable[[Any], Sequence[str]] = ()
    source: str | Callable[[Settings, Any], str] | None = None

    @property
    def log(self) -> str:
        return f"results/{{run}}/logs/{self.name}.log"

    def params(self, wildcards: Any) -> dict[str, Any]:
        reads = self.reads(wildcards) if callable(self.reads) else self.reads
        own = self.runs[wildcards["run"]]
        settings = own.model_dump(mode="json", include=set(reads))
        source = self.source(own, wildcards) if callable(self.source) else self.source
        code = digest_code(SCRIPTS / self.script)
        return {
            "run": wildcards["run"],
            "name": self.name.format_map(dict(wildcards.items())),
            "settings": settings,
            "code": (self.script, code),
            "fingerprint": digest_value([FORMAT_VERSION, settings, code, source]),
        }

    def outdated(self, wildcards: Any) -> list[str]:
        """An input that makes Snakemake rerun the job: a new file, unless the result's record shows it is current.
        Snakemake's own triggers miss imported code, and forget everything with `.snakemake/`."""
        try:
            job, run = self.params(wildcards), Path("results") / wildcards["run"]
            is_made = self.is_submitted or is_current(run, _records(run), job["name"], job["fingerprint"])
            return [] if is_made else [_marker(run)]
        except OSError as error:
            sys.exit(f"Error: {explained(error)}")


@functools.cache
def _marker(run: Path) -> str:
    """Newer than every result of the run, and with content that Snakemake has not seen."""
    marker = MARKERS / run.name
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.write_text(uuid.uuid4().hex)
    now = marker.stat().st_mtime
    for file in run.rglob("*"):
        if file.exists() and file.stat().st_mtime >= now:  # copied from a machine whose clock is ahead
            os.utime(file, (now - 1, now - 1))
    return str(marker)
