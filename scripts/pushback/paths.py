"""Where results go, and paths as users type them."""

import os
from pathlib import Path

RESULTS = Path("results")


def user_path(typed: str | os.PathLike[str]) -> Path:
    """`Path.expanduser` raises on a name such as `~draft.csv`, which a shell leaves as it is."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
