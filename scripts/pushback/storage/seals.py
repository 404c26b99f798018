"""Checksums inside the files that no record vouches for: the records themselves, and the memories of replies."""

import json
from pathlib import Path
from typing import Any

from pushback.storage.digests import digest_value
from pushback.storage.files import write_whole


def write_sealed(path: Path, fields: dict[str, Any], indent: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    as_read = json.loads(json.dumps(fields))
    write_whole(path, json.dumps(as_read | {"checksum": digest_value(as_read)}, indent=indent))


def read_sealed(path: Path) -> dict[str, Any]:
    """Raises ValueError if the file is damaged or was edited. Files of early format versions have no checksum."""
    fields = dict(json.loads(path.read_bytes()))
    if fields.pop("checksum", None) not in (None, digest_value(fields)):
        raise ValueError(f"{path} does not match its checksum.")
    return fields
