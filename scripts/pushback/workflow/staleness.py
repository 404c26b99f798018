"""Whether a result is current, judged from its record and not from file times or `.snakemake/`."""

import functools
import graphlib
import os
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from pushback.storage.digests import digest
from pushback.storage.earlier import EARLIER
from pushback.storage.records import Record, lineage, makers_of, read_records

MARKERS = Path(".snakemake/outdated")


def is_current(run: Path, records: Mapping[str, Record], name: str, fingerprint: str) -> bool:
    record = records.get(name)
    if not record or record.fingerprint != fingerprint:
        return False
    if record.notes.get("lineage") != lineage(records, record.inputs):
        return False
    files = record.inputs | record.outputs
    return all((run / path).exists() and digest(run / path) == known for path, known in files.items())


@functools.cache
def marker(run: Path) -> str:
    """A new file, which is newer than every result of the run. Snakemake reruns any job that has it as an input."""
    file = MARKERS / run.name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(uuid.uuid4().hex)  # Snakemake ignores a newer time if it has seen the content before
    now = file.stat().st_mtime
    for result in (path for top in run.glob("*") if top.name != EARLIER for path in [top, *top.rglob("*")]):
        if result.exists() and result.stat().st_mtime >= now:  # copied from a machine whose clock is ahead
            os.utime(result, (now - 1, now - 1))
    return str(file)


def restore_times(run: Path) -> None:
    """Make each result at least as new as its inputs. A copy or a `touch` can leave it older, and Snakemake would then
    rerun its job for that alone. Changed content is caught by `is_current`."""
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
