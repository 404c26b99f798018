"""The record that each job leaves in provenance/: what it read, what it wrote, and under which settings."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from pushback.storage.digests import digest, digest_value
from pushback.storage.formats import FORMAT_VERSION, check_format
from pushback.storage.migrations import migrated_record
from pushback.storage.seals import read_sealed, write_sealed

# These jobs make none of the run's results.
PILOT = "pilot/measured"
SIDE_JOBS = ("smoke", "to_label", "pilot/model", "pilot/questions", PILOT)
# The notes that say what a job computed on.
MACHINE_NOTES = ("device", "dtype", "torch", "transformers")


class Record(BaseModel):
    fingerprint: str  # of the settings, the code, the names of the files, and sources outside the run's folder
    settings: dict[str, Any]
    inputs: dict[str, str]  # path within the run's folder -> digest
    outputs: dict[str, str]
    notes: dict[str, Any]
    finished: float = Field(default_factory=time.time)
    format_version: int = FORMAT_VERSION

    def write(self, run: Path, name: str) -> None:
        write_sealed(record_path(run, name), self.model_dump(), indent=2)


def record_path(run: Path, name: str) -> Path:
    return run / "provenance" / f"{name}.json"


def read_record(run: Path, name: str) -> Record | None:
    path = record_path(run, name)
    try:
        fields = read_sealed(path)
        check_format(fields["format_version"], path)
        return Record.model_validate(migrated_record(fields, name, run))
    except FileNotFoundError, KeyError, TypeError, ValueError:  # a damaged record counts as none, so its job reruns
        return None


def read_records(run: Path) -> dict[str, Record]:
    folder = run / "provenance"
    names = [path.relative_to(folder).with_suffix("").as_posix() for path in sorted(folder.rglob("*.json"))]
    return {name: record for name in names if (record := read_record(run, name))}


def within(run: Path, path: str | Path) -> str:
    """A file as records name it: relative to the run's folder, which can then be moved or renamed."""
    return Path(os.path.relpath(path, run)).as_posix()


def digests(run: Path, paths: Iterable[str | Path]) -> dict[str, str]:
    return {within(run, path): digest(Path(path)) for path in paths}


def makers_of(records: Mapping[str, Record]) -> dict[str, str]:
    """For each result file, the name of the record of the job that made it."""
    return {file: name for name, record in records.items() for file in record.outputs}


def lineage(records: Mapping[str, Record], inputs: Iterable[str]) -> str:
    """A hash of every job that led to these inputs, and of what it computed on.

    The inputs' content is not enough: cells can change while the summary does not, and the report shows both.
    """
    makers = makers_of(records)
    parents = [records[makers[file]] for file in sorted(inputs) if file in makers]
    counted = ("lineage", *MACHINE_NOTES)
    return digest_value([(parent.fingerprint, parent.inputs, *map(parent.notes.get, counted)) for parent in parents])
