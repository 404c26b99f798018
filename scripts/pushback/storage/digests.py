"""Hashes of values, files and folders."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from pushback.storage.files import write_whole

LARGE_FILE = 2**26


def digest_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_files(files: Iterable[Path], root: Path) -> str:
    return digest_value({file.relative_to(root).as_posix(): digest(file) for file in files})


def digest(path: Path) -> str:
    """The SHA-256 of a file, or a hash of a folder's files. Large files are read again only after a change."""
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.is_file()]
        return digest_files([f for f in files if not any(p.startswith(".") for p in f.relative_to(path).parts)], path)
    stat = path.stat()
    if stat.st_size < LARGE_FILE:
        return _read_digest(path)
    state = [str(path.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    return remembered(state, lambda: _read_digest(path))


def remembered[T](key: Any, compute: Callable[[], T]) -> T:
    """A value that follows from `key`, kept as JSON in the user's cache folder from one call to the next."""
    memo = platformdirs.user_cache_path("sycophancy-pushback") / f"{digest_value(key)}.json"
    with suppress(OSError, ValueError):
        return json.loads(memo.read_bytes())
    found = compute()
    with suppress(OSError):  # a compute node's home may be read-only
        memo.parent.mkdir(parents=True, exist_ok=True)
        write_whole(memo, json.dumps(found))
    return found


def _read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
