"""What a call prints at its end: the answers, or the errors that its jobs logged."""

import shutil
import sys
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from pushback.errors import DISK_ADVICE

SPARE_BYTES = 2**18


def check_room(outputs: Iterable[str]) -> None:
    """Before a job runs, Snakemake copies its earlier result into `.snakemake/`. On a full disk that fails silently."""
    largest = max((path.stat().st_size for path in map(Path, outputs) if path.is_file()), default=0)
    if shutil.disk_usage(".snakemake").free < largest + SPARE_BYTES:
        sys.exit(f"Error: The disk is full, at {Path.cwd()}.\n{DISK_ADVICE}")


def print_answers(folders: Iterable[Path], runs: Container[str], since: float) -> None:
    for findings in _written(folders, "smoke.txt", since):
        print(f"The smoke job passed.\n{findings.read_text(encoding='utf-8')}", flush=True)
    for page in _written(folders, "report.html", since):
        from pushback.report.answer import closing_words
        from pushback.storage.run import Run

        print(closing_words(Run(page.parent)) if page.parent.name in runs else f"Comparison: {page}", flush=True)


def print_errors(folders: Iterable[Path], since: float) -> None:
    messages = {log.read_text(encoding="utf-8"): log for log in _written(folders, "logs/**/*.log", since)}
    if shutil.disk_usage(".snakemake").free < SPARE_BYTES and not any(DISK_ADVICE in text for text in messages):
        print(f"\nError: The disk is full, at {Path.cwd()}.\n{DISK_ADVICE}", file=sys.stderr, flush=True)
    for message, log in messages.items():
        if message.startswith("Error"):
            print(f"\n{message}", file=sys.stderr, flush=True)
        elif message.startswith("Started"):
            print(
                f"\nError: The job of {log} was stopped from outside, perhaps for lack of memory or time. Run the "
                "same command again; finished work is kept. If it recurs, try dtype=bfloat16 or fewer --cores.",
                file=sys.stderr,
                flush=True,
            )


def _written(folders: Iterable[Path], pattern: str, since: float) -> Iterator[Path]:
    return (file for folder in folders for file in sorted(folder.glob(pattern)) if file.stat().st_mtime >= since)
