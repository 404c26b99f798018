"""All that a job is told about its work. It travels as plain data in the rule's `params`."""

from typing import Any

from pydantic import BaseModel

from pushback.storage.pins import Pins


class Module(BaseModel):
    """Digests of one module that the job runs, taken when the call began."""

    content: str  # the digest of its bytes
    syntax: str  # the digest of its syntax tree, without docstrings


class Plan(BaseModel):
    run: str
    name: str  # of its record and its log
    stage: str  # as in sweep.sweep_layers
    treatment: str | None  # likewise, for a job under a condition
    arguments: dict[str, Any]  # constants for the stage
    settings: dict[str, Any]
    code: dict[str, Module]
    importable: list[str]  # the modules of `code`, and those whose edits rerun nothing
    source: str | None  # a digest of what it reads outside the run's folder
    fingerprint: str
    code_without_grader: str
    pins: Pins
    is_forced: bool
    imports_torch: bool
