"""One call of Snakemake: its runs and their settings, and what happens before its first job and after its last."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from snakemake.workflow import Workflow

from pushback.errors import UserError, explained
from pushback.settings import Settings
from pushback.settings.parsing import typed_texts
from pushback.settings.runs import Runs, parse_runs
from pushback.workflow import cluster, internals, terminal
from pushback.workflow.staleness import restore_times

RESULTS = Path("results")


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
                typed = typed_texts(internals.config_arguments(workflow))
                self.runs, self.comparison = _runs_of({**config, **typed}, Path(workflow.basedir) / "config")
                for folder in self.folders:
                    restore_times(folder)
            if self.may_submit:
                internals.replace_config_arguments(workflow, cluster.hand_over(self.runs, self.comparison))
        self.started = time.time()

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

    def if_labelled(self, *files: str) -> Callable[[Any], list[str]]:
        """An input function: these files, if the run has labels, from this call or from an earlier one."""

        def inputs(wildcards: Any) -> list[str]:
            has_labels = self.settings.labels or (RESULTS / wildcards["run"] / "labels.parquet").exists()
            return [file.replace("{run}", wildcards["run"]) for file in files if has_labels]

        return inputs

    def only_run(self) -> str:
        if self.comparison:
            sys.exit("Error: to_label is for one model at a time.")
        return next(iter(self.runs))

    def start(self) -> None:
        jobs = list(internals.jobs_to_run(self.workflow))
        terminal.check_room(file for job in jobs for file in job.output)
        if not self.workflow.local_exec:
            with plain_errors():
                cluster.prepare(jobs)

    def print_answers(self) -> None:
        terminal.print_answers(self.folders, self.runs, self.started)

    def print_errors(self) -> None:
        terminal.print_errors(self.folders, self.started)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Ends the call with one line, where Snakemake would print a traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {explained(error)}")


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
