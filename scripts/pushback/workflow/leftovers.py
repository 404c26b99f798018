"""Results that a call has made obsolete without replacing them, such as the follow-ups of an earlier alpha. They leave
the run's folder, so that all which lies there belongs together."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pushback.storage.digests import digest
from pushback.storage.earlier import keep
from pushback.storage.files import remove
from pushback.storage.records import SIDE_JOBS, Record, lineage, read_records, record_path


def set_aside_leftovers(folder: Path, settings: Mapping[str, Any]) -> tuple[list[str], Path | None]:
    """`settings` are those of the call's finished jobs. Returns the files that left, and the earlier state that had to
    be added for them, if one had."""
    records = {name: record for name, record in read_records(folder).items() if name not in SIDE_JOBS}
    left_over = _left_over(folder, records, settings)
    staying = {file for name, record in records.items() if name not in left_over for file in record.outputs}
    files = sorted({file for name in left_over for file in records[name].outputs} - staying)
    state = keep(folder, files)
    for path in [*(folder / file for file in files), *(record_path(folder, name) for name in left_over)]:
        remove(path)
        for parent in (up for up in path.relative_to(folder).parents[:-1] if up.name != "provenance"):
            with suppress(OSError):  # unless it is empty now
                (folder / parent).rmdir()
    return files, state


def _left_over(folder: Path, records: Mapping[str, Record], settings: Mapping[str, Any]) -> set[str]:
    made = _outputs(folder, records)
    for file in (file for record in records.values() for file in record.inputs if file.startswith("../")):
        if (folder / file).is_file():  # a comparison reads other runs
            made[_whole(folder, file)] = digest(folder / file)

    def is_obsolete(record: Record) -> bool:
        has_other_setting = any(settings.get(name, value) != value for name, value in record.settings.items())
        has_other_input = any(made.get(_whole(folder, file)) != known for file, known in record.inputs.items())
        # The page also shows the settings of every job that led to it.
        is_old_page = "report.html" in record.outputs and record.notes.get("lineage") != lineage(records, record.inputs)
        return has_other_setting or has_other_input or is_old_page

    found: set[str] = set()
    while new := {name for name, record in records.items() if name not in found and is_obsolete(record)}:
        found |= new
        for file in _outputs(folder, {name: records[name] for name in new}):
            made.pop(file, None)
    return found


def _outputs(folder: Path, records: Mapping[str, Record]) -> dict[str, str]:
    return {_whole(folder, file): known for record in records.values() for file, known in record.outputs.items()}


def _whole(folder: Path, file: str) -> str:
    return os.path.normpath(folder / file)
