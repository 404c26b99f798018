"""Writing a file whole or not at all, even if the process is killed or the disk fills."""

import glob
import os
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes | str) -> None:
    for abandoned in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):
        abandoned.unlink(missing_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())  # a network file system reports a full disk only now
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
