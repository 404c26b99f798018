"""What replies were generated on. Rounding alone changes replies, so those of different machines are not compared."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.storage.records import MACHINE_NOTES, Record, makers_of, read_records, within

UNGRADED = ("replies/", "shards/", "side_effects/")


def machine_of(notes: Mapping[str, Any]) -> str:
    """What must agree. A GPU's model and a build of torch need not, or no mixed cluster could finish a run."""
    device, torch = notes["device"].partition(" ")[0], notes["torch"].partition("+")[0]
    return f"{device} in {notes['dtype']} with torch {torch} and transformers {notes['transformers']}"


def shared_notes(run: Path, results: Iterable[Path]) -> dict[str, Any]:
    """The machine on which these files' replies were generated. If there are several, the error says how to make the
    older replies again."""
    records = read_records(run)
    makers = makers_of(records)
    waiting = [within(run, path) for path in results]
    generated: dict[str, Record] = {}
    while waiting:
        if record := records.get(makers.get(file := waiting.pop(), "")):
            if file.startswith(UNGRADED):
                generated |= {file: record} if "dtype" in record.notes else {}
            else:
                waiting += [source for source in record.inputs if source.startswith(UNGRADED)]
    if not generated:
        return {}
    newest = max(generated.values(), key=lambda record: record.finished).notes
    if older := sorted(file for file, record in generated.items() if machine_of(record.notes) != machine_of(newest)):
        raise UserError(
            f"Some replies were generated on {machine_of(generated[older[0]].notes)}, and the newest on "
            f"{machine_of(newest)}, so they cannot be compared. To generate the older ones again, add this to the end "
            f"of your command:\n  --forcerun {shlex.join(str(run / file) for file in older)}"
        )
    return {name: newest[name] for name in MACHINE_NOTES}
