"""One call of Snakemake: its settings, how they reach a cluster's jobs, and what it prints at its end."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from pushback.digests import digest_value
from pushback.errors import DISK_ADVICE, UserError
from pushback.runs import parse_runs
from pushback.settings import Settings
from pushback.writing import write_whole

PRESETS = Path(__file__).parent.parent / "config"
HANDED_OVER = Path(".snakemake/settings")
SPARE_BYTES = 2**18

Runs = tuple[dict[str, Settings], str | None]


def runs_of(given: dict[str, Any]) -> Runs:
    runs, comparison = parse_runs(_preset("config") | given)
    if any(settings.tiny for settings in runs.values()):
        return parse_runs(_preset("config") | _preset("tiny") | given)
    return runs, comparison


def _preset(name: str) -> dict[str, Any]:
    path = PRESETS / f"{name}.yaml"
    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UserError(f"{path} must be YAML, with lines such as `seeds: 3`. {error}") from error


def hand_over(runs: Mapping[str, Settings], comparison: str | None) -> list[str]:
    """The --config arguments for a cluster's jobs. Snakemake would pass the user's own through a shell, which expands
    `$` and backticks in a wording, and each job would read the config files anew, whatever they had become."""
    content = [{name: settings.model_dump(mode="json") for name, settings in runs.items()}, comparison]
    path = HANDED_OVER / f"{digest_value(content)}.json"
    HANDED_OVER.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(content))
    return [f"handed_over={path}"]


def taken_over(config: Mapping[str, Any]) -> Runs:
    runs, comparison = json.loads(Path(config["handed_over"]).read_bytes())
    return {name: Settings.model_validate(values) for name, values in runs.items()}, comparison


def go_offline() -> None:
    """Behind a firewall, a compute node would wait for the hub until its time ran out."""
    os.environ["HF_HUB_OFFLINE"] = "1"


def put_python_first() -> None:
    """For cluster-generic's scripts: a submit host's own python3 may be too old."""
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def check_room(outputs: Iterable[str]) -> None:
    """Snakemake copies a result into `.snakemake/` before it is made again, and fails without a word if it cannot."""
    largest = max((path.stat().st_size for path in map(Path, outputs) if path.is_file()), default=0)
    if shutil.disk_usage(".snakemake").free < largest + SPARE_BYTES:
        sys.exit(f"Error: The disk is full, at {Path.cwd()}.\n{DISK_ADVICE}")


def print_answers(folders: Iterable[Path], runs: Mapping[str, Settings], since: float) -> None:
    for findings in _written(folders, "smoke.txt", since):
        print(f"The smoke job passed.\n{findings.read_text(encoding='utf-8')}", flush=True)
    for page in _written(folders, "report.html", since):
        from pushback.report.answer import closing_words
        from pushback.results import Run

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
