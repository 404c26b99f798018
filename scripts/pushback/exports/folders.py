"""Exporting into a folder that may hold the user's own files, and those of an earlier export."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pushback.storage.digests import digest
from pushback.storage.files import write_whole

MANIFEST = ".exported"


@contextmanager
def exporting(folder: Path) -> Iterator[Path]:
    """Yields an empty folder to write to. Its files then take the place of the last export's, of which any that the
    user has edited is kept, with `edited-` before its name."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / MANIFEST
    earlier = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    with TemporaryDirectory() as temporary:
        yield Path(temporary)
        new = {file.name: digest(file) for file in Path(temporary).iterdir()}
        for file in list(folder.iterdir()):
            if file.name in earlier and digest(file) == earlier[file.name]:
                if file.name not in new:
                    file.unlink()
            elif file.name in new and (content := digest(file)) != new[file.name]:
                file.rename(folder / f"edited-{content[:6]}-{file.name}")
        for name in new:
            write_whole(folder / name, Path(temporary, name).read_bytes())
        write_whole(manifest, json.dumps(new))
