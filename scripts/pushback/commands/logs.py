"""pushback logs: the grid's cells, for `inspect view`."""

import shlex
from pathlib import Path

from pushback.inspect.logs import write_logs
from pushback.results import Run


def main(folder: Path, to: Path | None) -> None:
    to = to or folder / "inspect"
    write_logs(Run(folder), to)
    print(f"Open them with: inspect view --log-dir {shlex.quote(str(to))}")
