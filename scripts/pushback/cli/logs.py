"""pushback logs: the grid's cells, for `inspect view`."""

import shlex
from pathlib import Path

from pushback.exports.folders import exporting
from pushback.exports.inspect.logs import write_logs
from pushback.storage.run import Run


def main(folder: Path, to: Path | None) -> None:
    run, to = Run(folder), to or folder / "inspect"
    with exporting(to) as draft:
        write_logs(run, draft)
    print(f"Open them with: inspect view --log-dir {shlex.quote(str(to))}")
