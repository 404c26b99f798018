"""Inside a job: call the stage as stages/contract.py says, write what it made, and record it."""

import gc
import inspect
import pkgutil
import sys
import time
import typing
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import NoneType, UnionType
from typing import Any

import numpy as np
import polars as pl

from pushback.errors import UserError, explained
from pushback.stages.contract import Job, Made
from pushback.storage.digests import digest
from pushback.storage.files import write_whole
from pushback.storage.model import Model
from pushback.storage.records import Record, digests, lineage, read_records
from pushback.storage.tables import read_table, write_table
from pushback.storage.tensors import Gate, Vector, read_array, read_vector, write_array, write_vector
from pushback.workflow.plan import Plan
from pushback.workflow.syntax import file_of, syntax_digest

# By a parameter's annotation: how the files of the input with its name are read.
READERS: dict[Any, Callable[[list[Path]], object]] = {
    pl.DataFrame: lambda paths: pl.concat(map(read_table, paths)),
    Model: lambda paths: Model.read(*paths),
    Vector: lambda paths: read_vector(*paths),
    Gate: lambda paths: read_vector(*paths),
    np.ndarray: lambda paths: read_array(*paths)[0],
    Path: lambda paths: paths[0],
    list[Path]: lambda paths: paths,
}


def run_job(snakemake: Any) -> int:
    """Returns the exit status. How the job ended goes into its log, which the call prints if it was an error."""
    log = Path(snakemake.log[0])
    try:
        log.write_text("Started\n")
        status, message = 0, f"Finished: {_make(snakemake, Plan.model_validate(snakemake.params.stage))}"
    except Exception as error:
        status, message = 1, f"Error: {explained(error)}"
    try:
        log.write_text(message + "\n", encoding="utf-8")
    except OSError:  # the disk is full. A log left at "Started" would be taken for a job that was killed.
        print(message, file=sys.stderr)
        with suppress(OSError):
            log.unlink()
    return status


def _make(snakemake: Any, plan: Plan) -> dict[str, Any]:
    """Returns the job's notes."""
    run = Path("results", plan.run)
    inputs = digests(run, [path for path in snakemake.input if Path(path).is_relative_to(run.parent)])
    job = Job(plan.name, run, list(inputs), dict(plan.pins), plan.is_forced, plan.code_without_grader)
    notes = _run_stage(snakemake, plan, job)
    record = Record(
        fingerprint=plan.fingerprint,
        settings=plan.settings,
        inputs=inputs,
        outputs=digests(run, snakemake.output),
        notes=notes | {"source": plan.source, "lineage": lineage(read_records(run), inputs)},
    )
    record.write(run, plan.name)
    return notes


def _run_stage(snakemake: Any, plan: Plan, job: Job) -> dict[str, Any]:
    stage = _function(plan.stage)
    _check_code(plan)
    started = time.monotonic()
    given: dict[str, object] = {"job": job, **plan.arguments}
    if plan.treatment:
        given["treatment"] = _call(_function(plan.treatment), snakemake, plan, given)
    made: Made = _call(stage, snakemake, plan, given)
    _check_imports(plan)
    for name, path in snakemake.output.items():
        if not Path(path).is_dir():
            _write(made.outputs[name], Path(path))
    return made.notes | ({"pins": job.pins} if job.pins else {}) | {"seconds": round(time.monotonic() - started, 2)}


def _function(name: str) -> Callable[..., Any]:
    """Importing torch and transformers makes millions of objects that live as long as the job. Searching them for
    garbage takes seconds, so the collector is paused for the import, and afterwards skips what it made."""
    gc.disable()
    try:
        return pkgutil.resolve_name(f"pushback.stages.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _call(function: Callable[..., Any], snakemake: Any, plan: Plan, given: dict[str, object]) -> Any:
    arguments: dict[str, object] = {}
    annotations = typing.get_type_hints(function)
    for name in inspect.signature(function).parameters:
        kind = _without_none(annotations[name])
        if name in given:
            arguments[name] = given[name]
        elif name == "settings":
            arguments[name] = kind.model_validate({field: plan.settings[field] for field in kind.model_fields})
        elif files := snakemake.input.get(name) or snakemake.output.get(name):
            arguments[name] = READERS[kind]([Path(files)] if isinstance(files, str) else list(map(Path, files)))
        elif (wildcard := snakemake.wildcards.get(name)) is not None:
            arguments[name] = kind(wildcard)
    return function(**arguments)


def _without_none(annotation: Any) -> Any:
    if not isinstance(annotation, UnionType):
        return annotation
    [kind] = set(typing.get_args(annotation)) - {NoneType}
    return kind


def _write(value: object, path: Path) -> None:
    match value:
        case pl.DataFrame():
            write_table(value, path)
        case Vector():
            write_vector(value, path)
        case np.ndarray():
            write_array(value, path)
        case Model():
            value.write(path)
        case str() | bytes():
            write_whole(path, value)
        case _:
            raise TypeError(f"A stage cannot return a {type(value).__name__}, as it did for {path}.")


def _check_code(plan: Plan) -> None:
    """A result of new code must not be stored under the fingerprint of the old."""
    for name, planned in plan.code.items():
        file = file_of(name)
        if not file.exists() or (digest(file) != planned.content and syntax_digest(file) != planned.syntax):
            raise UserError("The code has changed since this call began. Run the same command again.")


def _check_imports(plan: Plan) -> None:
    """A module whose name is computed at run time cannot be in the fingerprint, so edits to it would go unseen."""
    if "inspect_ai" in sys.modules:  # it loads our provider as a plugin
        return
    if unseen := {name for name in sys.modules if name.startswith("pushback.")} - set(plan.importable):
        raise UserError(
            f"{plan.stage} imported {min(unseen)} by a computed name or from a folder without __init__.py, so a change "
            "to that module would rerun nothing. Import it from a package, with a statement or by its whole name."
        )
