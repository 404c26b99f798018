"""Writing a file whole or not at all, even if the process is killed or the disk fills."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def write_whole(path: Path, content: bytes | str) -> None:
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())  # a network file system reports a full disk only now
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def link(source: Path, place: Path) -> None:
    """Makes a file or a folder appear at another place too, which must be free. Hard links take no space. Ours are
    never written to, only replaced, so the two places do not affect each other."""
    place.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, place, copy_function=lambda old, new: link(Path(old), Path(new)))
        return
    # Somebody else's file is copied, since only its owner could set its time. So is one on a disk without hard links.
    if source.stat().st_uid == place.parent.stat().st_uid:
        with suppress(OSError):
            place.hardlink_to(source)
            return
    shutil.copy2(source, place)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(place: Path) -> Iterator[Path]:
    """Yields a free path beside `place`. What the block puts there then takes the place, unless the block raises."""
    for abandoned in place.parent.glob(f".{glob.escape(place.name)}.*.draft"):
        remove(abandoned)
    draft = place.with_name(f".{place.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        if draft.is_dir():
            remove(place)
        draft.replace(place)
    finally:
        remove(draft)
