"""What every script shares: its settings and files, plain error messages, and the record of what it made."""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

# The library beside this file is the one that was fingerprinted, so it comes before any installed copy.
sys.path.insert(0, str(Path(__file__).parent))

from pushback.digests import digest_code
from pushback.errors import UserError, explained
from pushback.provenance import Record, digests, lineage, read_records

if TYPE_CHECKING:
    from snakemake.iocontainers import Snakemake

    from pushback.settings import Settings

# Snakemake appends its whole search path, from its own folder on. In a conda environment, torch would find packages
# for another Python there. The library is imported by now.
if appended := [place for place, entry in enumerate(sys.path) if Path(entry, "snakemake/__init__.py").exists()][1:]:
    del sys.path[appended[0] :]
# Importing torch and transformers makes millions of objects and no garbage.
gc.set_threshold(1_000_000)
# transformers imports these whenever they are installed, which takes half a second, and no job uses them.
sys.modules.update(cast(Any, {"scipy": None, "sklearn": None}))
# By default torch's idle threads spin for so long that one other busy program makes decoding three times slower.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")


class Job:
    def __init__(self, snakemake: "Snakemake") -> None:
        script, code = snakemake.params["job"]["code"]
        if digest_code(Path(__file__).with_name(script)) != code:
            raise UserError("The code has changed since this call began. Run the same command again.")
        self.run = Path("results") / snakemake.params["job"]["run"]
        self.name: str = snakemake.params["job"]["name"]
        self.fingerprint: str = snakemake.params["job"]["fingerprint"]
        # Only the settings that the rule declares: reading another fails, rather than escaping the fingerprint.
        self.settings = cast("Settings", SimpleNamespace(**snakemake.params["job"]["settings"]))
        shard = snakemake.wildcards.get("shard")  # as in 2-of-5
        self.shard = tuple(map(int, shard.split("-of-"))) if shard else None
        self.input, self.output = _paths(snakemake.input), _paths(snakemake.output)
        self.inputs = digests(
            self.run, [path for path in snakemake.input if Path(path).is_relative_to(self.run.parent)]
        )
        self.lineage = lineage(read_records(self.run), self.inputs)
        self.notes: dict[str, Any] = {}


def _paths(files: Any) -> Any:
    named = {name: Path(f) if isinstance(f, str) else list(map(Path, f)) for name, f in files.items()}
    return SimpleNamespace(**named)


@contextmanager
def running(snakemake: "Snakemake") -> Iterator[Job]:
    """Ends the process on leaving, without the second that Python would spend unloading torch."""
    os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)
    log, started = Path(snakemake.log[0]), time.monotonic()
    try:
        log.write_text("Started\n")
        yield (job := Job(snakemake))
        job.notes["seconds"] = round(time.monotonic() - started, 2)
        outputs, notes = digests(job.run, snakemake.output), job.notes | {"lineage": job.lineage}
        Record(job.fingerprint, vars(job.settings), job.inputs, outputs, notes).write(job.run, job.name)
        status, message = 0, f"Finished: {job.notes}"
    except Exception as error:
        status, message = 1, f"Error: {explained(error)}"
    try:
        log.write_text(message + "\n", encoding="utf-8")
    except OSError:
        print(message, file=sys.stderr)
        with suppress(OSError):
            log.unlink()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
