"""A record beside every result says what made it. Whether the result is current follows from that record."""

import graphlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pushback.digests import digest, digest_value
from pushback.errors import UserError
from pushback.writing import write_whole

FORMAT_VERSION = 1


@dataclass
class Record:
    fingerprint: str  # of the settings, the code, and the sources outside the run's folder
    settings: dict[str, Any]
    inputs: dict[str, str]  # path within the run's folder -> digest
    outputs: dict[str, str]
    notes: dict[str, Any]
    finished: float = field(default_factory=time.time)
    format_version: int = FORMAT_VERSION

    def write(self, run: Path, name: str) -> None:
        path = _record_path(run, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(asdict(self), indent=2))


def check_format(version: int | str, path: Path) -> None:
    if int(version) > FORMAT_VERSION:
        raise UserError(f"{path} has format version {version}, from a newer sycophancy-pushback. Upgrade to open it.")


def _record_path(run: Path, name: str) -> Path:
    return run / "provenance" / f"{name}.json"


def read_record(run: Path, name: str) -> Record | None:
    path = _record_path(run, name)
    try:
        fields = json.loads(path.read_bytes())
        check_format(fields["format_version"], path)
        record = Record(**fields)
    except (FileNotFoundError, KeyError, TypeError, ValueError):  # a damaged record vouches for nothing
        return None
    parts = (record.settings, record.inputs, record.outputs, record.notes)
    return record if all(isinstance(part, dict) for part in parts) else None


def read_records(run: Path) -> dict[str, Record]:
    folder = run / "provenance"
    names = [path.relative_to(folder).with_suffix("").as_posix() for path in sorted(folder.rglob("*.json"))]
    return {name: record for name in names if (record := read_record(run, name))}


def shared_notes(run: Path, results: Iterable[Path]) -> dict[str, Any]:
    """Where and how a set of replies was generated. Rounding alone changes replies, so dtypes must not be mixed."""
    names = [path.relative_to(run).with_suffix("").as_posix() for path in results]
    notes = {record.notes["dtype"]: record.notes for name in names if (record := read_record(run, name))}
    if len(notes) > 1:
        raise UserError(
            f"These replies were generated in {' and '.join(sorted(notes))}, on different machines, and cannot be "
            f"compared. Run again with dtype={max(notes)}."
        )
    return {name: value for name, value in next(iter(notes.values()), {}).items() if name != "lineage"}


def digests(run: Path, paths: Iterable[str]) -> dict[str, str]:
    return {Path(os.path.relpath(path, run)).as_posix(): digest(Path(path)) for path in paths}


def makers_of(records: Mapping[str, Record]) -> dict[str, str]:
    return {file: name for name, record in records.items() for file in record.outputs}


def lineage(records: Mapping[str, Record], inputs: Iterable[str]) -> str:
    """Of all that led to these inputs. The report reads further back than its own, which may come out the same."""
    makers = makers_of(records)
    parents = [records[makers[file]] for file in sorted(inputs) if file in makers]
    return digest_value([(parent.fingerprint, parent.inputs, parent.notes.get("lineage")) for parent in parents])


def is_current(run: Path, records: Mapping[str, Record], name: str, fingerprint: str) -> bool:
    record = records.get(name)
    if not record or (record.fingerprint, record.notes.get("lineage")) != (
        fingerprint,
        lineage(records, record.inputs),
    ):
        return False
    files = record.inputs | record.outputs
    return all((run / path).exists() and digest(run / path) == known for path, known in files.items())


def restore_times(run: Path) -> None:
    """After a copy or a `touch`, make each result as new as its inputs, so that Snakemake reruns nothing for its time.
    Changed content is caught by `is_current`."""
    records = read_records(run)
    makers = makers_of(records)
    parents = {name: [makers[file] for file in record.inputs if file in makers] for name, record in records.items()}
    for name in graphlib.TopologicalSorter(parents).static_order():
        newest = max((file.stat().st_mtime_ns for file in _files(run, records[name].inputs)), default=0)
        for file in _files(run, records[name].outputs):
            if file.stat().st_mtime_ns < newest:
                os.utime(file, ns=(newest, newest))


def _files(run: Path, paths: Iterable[str]) -> list[Path]:
    return [file for path in paths for file in [run / path, *(run / path).glob("*")] if file.exists()]
