"""Taking a job's result from wherever it exists already: the run itself, its earlier states, or another run."""

import functools
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from pushback.errors import UserError
from pushback.paths import RESULTS
from pushback.storage.digests import digest
from pushback.storage.earlier import states_of
from pushback.storage.files import link, replacing
from pushback.storage.memory import memory_file
from pushback.storage.records import Record, lineage, read_record, read_records
from pushback.workflow.jobs import PlannedJob


class Reuse:
    """In a dry run it changes no file, and only remembers what each would hold."""

    def __init__(self, is_dry: bool) -> None:
        self._is_dry = is_dry
        self._pretended: dict[str, str] = {}  # digests, by path
        self.records = functools.cache(read_records)  # of a run's folder, kept up to date below

    def add_finished(self, job: PlannedJob) -> None:
        if record := read_record(job.folder, job.plan.name):
            self.records(job.folder)[job.plan.name] = record

    def take(self, job: PlannedJob) -> Path | None:
        """For a job whose inputs are final. Returns the folder that had its result, if one had."""
        if job.plan.is_forced or not job.outputs:
            return None
        inputs = {file: self._digest(job.folder / file) for file in job.inputs}
        ancestry = lineage(self.records(job.folder), inputs)
        for folder, record in _of_the_same_plan(job):
            is_same = record.inputs == inputs and (job.needs.reads_only_inputs or record.notes["lineage"] == ancestry)
            if is_same and all(_holds(folder / file, known) for file, known in record.outputs.items()):
                with suppress(OSError):  # the job then runs, and reports what is wrong with the disk
                    self._place(job, folder, record.model_copy(update={"notes": record.notes | {"lineage": ancestry}}))
                    return folder
        return None

    def _digest(self, path: Path) -> str:
        whole = os.path.normpath(path)  # a comparison's inputs lie beside a folder that may not exist yet
        return self._pretended.get(whole) or digest(Path(whole))

    def _place(self, job: PlannedJob, source: Path, record: Record) -> None:
        if self._is_dry:
            self._pretended |= {os.path.normpath(job.folder / file): known for file, known in record.outputs.items()}
        else:
            memory = str(memory_file(Path(), job.plan.name))
            for file in [*record.outputs, memory] if source != job.folder else []:
                if (source / file).exists():
                    with replacing(job.folder / file) as draft:
                        link(source / file, draft)
            record.write(job.folder, job.plan.name)
        self.records(job.folder)[job.plan.name] = record


def _of_the_same_plan(job: PlannedJob) -> Iterator[tuple[Path, Record]]:
    others = sorted(folder.parent for folder in RESULTS.glob("*/provenance") if folder.parent != job.folder)
    for run in [job.folder, *others]:
        for folder in [run, *states_of(run)]:
            with suppress(UserError, OSError):  # it is from a newer release, or is somebody else's
                record = read_record(folder, job.plan.name)
                if record and record.fingerprint == job.plan.fingerprint and _suits(record, job, run == job.folder):
                    yield folder, record


def _suits(record: Record, job: PlannedJob, is_own: bool) -> bool:
    """The fingerprint covers neither the hub commits nor the libraries' versions. A run may go back to those that it
    had, but must not inherit another run's where it would get newer ones itself."""
    pins = record.notes.get("pins", {})
    if is_own:
        return all(job.plan.pins.get(key, commit) == commit for key, commit in pins.items())
    releases = {name: record.notes[name] for name in ("torch", "transformers") if name in record.notes}
    return pins.items() <= job.plan.pins.items() and all(
        release.partition("+")[0] == version(name).partition("+")[0] for name, release in releases.items()
    )


def _holds(path: Path, known: str) -> bool:
    return path.exists() and digest(path) == known
