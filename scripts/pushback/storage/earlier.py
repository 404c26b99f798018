"""A run's earlier states. Each is a whole run's folder under earlier/, linked to the files as they were then."""

from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path

from pushback.storage.digests import digest
from pushback.storage.files import link, replacing
from pushback.storage.records import SIDE_JOBS, Record, read_records

EARLIER = "earlier"


def states_of(run: Path) -> list[Path]:
    """Newest first."""
    return sorted((folder.parent for folder in (run / EARLIER).glob("[!.]*/provenance")), reverse=True)


def run_of(folder: Path) -> Path:
    """The run whose earlier state this is, or the folder itself."""
    return folder.parent.parent if folder.parent.name == EARLIER else folder


def keep(run: Path, endangered: Iterable[str]) -> Path | None:
    """Call this before the files `endangered` are replaced or removed. Unless earlier states hold them all already,
    the run's present state is added to those, and returned."""
    records = {name: record for name, record in read_records(run).items() if name not in SIDE_JOBS}
    at_risk = [file for file in endangered if (run / file).exists()]
    unkept = {_identity(run, file, records.values()) for file in at_risk}
    for state in states_of(run):
        if unkept:
            known = read_records(state).values()
            unkept -= {_identity(state, file, known) for file, *_ in unkept if (state / file).exists()}
    if not unkept:
        return None
    files = {*at_risk, *(file for record in records.values() for file in record.outputs), "provenance", "memory"}
    (run / "provenance").mkdir(exist_ok=True)
    with replacing(state := _new_state(run, records.values())) as draft:
        for file in files:
            if (run / file).exists():
                link(run / file, draft / file)
    return state


def _identity(folder: Path, file: str, records: Iterable[Record]) -> tuple[str, ...]:
    """A file with the same content is not the same result if it was made under other settings."""
    made = next(([r.fingerprint, *sorted(r.inputs.values())] for r in records if file in r.outputs), [])
    return (file, digest(folder / file), *made)


def _new_state(run: Path, records: Iterable[Record]) -> Path:
    """Named after the local time at which its last job finished."""
    last = max((record.finished for record in records), default=None)
    name = (datetime.fromtimestamp(last) if last else datetime.now()).strftime("%Y-%m-%d_%H-%M-%S")
    places = (run / EARLIER / (f"{name}_{number}" if number > 1 else name) for number in count(1))
    return next(place for place in places if not place.exists())
