"""One call of Snakemake: its runs, their settings, and the files that the rules ask for."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from snakemake.workflow import Workflow

from pushback.conditions import CONDITIONS, Condition
from pushback.errors import UserError, explained
from pushback.paths import RESULTS
from pushback.settings import Settings
from pushback.settings.parsing import typed_texts
from pushback.settings.runs import Runs, parse_runs
from pushback.storage.digests import digest
from pushback.storage.records import read_record
from pushback.workflow import cluster, internals
from pushback.workflow.staleness import restore_times

InputFunction = Callable[[Any], list[str]]


class Call:
    def __init__(self, workflow: Workflow, config: Mapping[str, Any]) -> None:
        self.workflow = workflow
        # Each job on a cluster parses the workflow again, in a call of its own.
        self.is_submitted: bool = workflow.remote_exec
        # Which executor runs the jobs is not known yet, but every cluster's needs --jobs.
        self.may_submit = workflow.resource_settings.nodes is not None and not self.is_submitted
        with plain_errors():
            if self.is_submitted:
                self.runs, self.comparison = cluster.take_over(config)
            else:
                _check_given_once(sys.argv[1:])
                typed = typed_texts(internals.config_arguments(workflow))
                self.runs, self.comparison = _runs_of({**config, **typed}, Path(workflow.basedir) / "config")
                for folder in self.folders:
                    restore_times(folder)
            if self.may_submit:
                internals.replace_config_arguments(workflow, cluster.hand_over(self.runs, self.comparison))
        self.without_direction: set[str] = set()  # the runs whose samples have turned out too few

    @property
    def settings(self) -> Settings:
        """The first run's. The runs differ only in their model."""
        return next(iter(self.runs.values()))

    def settings_of(self, run: str) -> Settings:
        return self.settings if run == self.comparison else self.runs[run]

    @property
    def folders(self) -> list[Path]:
        return [RESULTS / name for name in [*self.runs, self.comparison] if name]

    def of_each_run(self, *files: str) -> list[str]:
        return [file.replace("{run}", run) for file in files for run in self.runs]

    def of_each_cell(self, file: str, where: Callable[[Condition], bool] = lambda _: True) -> InputFunction:
        """`file` for each condition that can run, and for each seed if it names one."""
        chosen = [name for name in self.settings.conditions if where(CONDITIONS[name])]

        def files(run: str) -> list[str]:
            conditions = [name for name in chosen if self._has_direction(run) or not CONDITIONS[name].needs_direction]
            seeds = self.settings.seed_numbers if "{seed}" in file else [0]
            return [file.format(run=run, condition=name, seed=seed) for name in conditions for seed in seeds]

        return self._input_function(files)

    def if_direction(self, *files: str) -> InputFunction:
        """These files, unless the samples have turned out too few for a direction."""
        return self._input_function(lambda run: [file.format(run=run) for file in files if self._has_direction(run)])

    def if_labelled(self, *files: str) -> InputFunction:
        """These files, if the run has labels, from this call or from an earlier one."""

        def has_labels(run: str) -> bool:
            if self.settings.labels or not (file := RESULTS / run / "labels.parquet").exists():
                return bool(self.settings.labels)
            if not (record := read_record(file.parent, "labels")) or record.outputs.get(file.name) != digest(file):
                sys.exit(f"Error: {file} or its record was edited or damaged. Give labels=FILE again, or labels=none.")
            return True

        return self._input_function(lambda run: [file.format(run=run) for file in files if has_labels(run)])

    def _has_direction(self, run: str) -> bool:
        return run not in self.without_direction

    def _input_function(self, files_of: Callable[[str], list[str]]) -> InputFunction:
        """It gives the files of the job's own run, or of every run if its rule has no such wildcard."""
        return lambda wildcards: [
            file for run in self.runs if wildcards.get("run", run) == run for file in files_of(run)
        ]

    def only_run(self) -> str:
        if self.comparison:
            sys.exit("Error: to_label is for one model at a time.")
        return next(iter(self.runs))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Ends the call with one line, where Snakemake would print a traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {explained(error)}")


def _check_given_once(arguments: list[str]) -> None:
    """Snakemake would keep the last use of either option, and drop the others without a word."""
    for option, spellings, example in (
        ("--config", r"--config(=|$)|-C", "a=1 b=2"),
        ("--configfile", r"--configfiles?(=|$)", "a.yaml b.yaml"),
    ):
        if sum(bool(re.match(spellings, argument)) for argument in arguments) > 1:
            raise UserError(f"{option} is given more than once. Put all after one: {option} {example}")


def _runs_of(given: dict[str, Any], presets: Path) -> Runs:
    configured = _preset(presets / "config.yaml")
    runs, comparison = parse_runs(configured | given)
    if any(settings.tiny for settings in runs.values()):
        return parse_runs(configured | _preset(presets / "tiny.yaml") | given)
    return runs, comparison


def _preset(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UserError(f"{path} must be YAML, with lines such as `seeds: 3`. {error}") from error
