"""All that a job is told about its work. It travels as plain data in the rule's `params`."""

from typing import Any

from pydantic import BaseModel

from pushback.storage.pins import Pins


class Module(BaseModel):
    """Of a module that the job runs, as it was when the call began."""

    content: str  # the digest of its bytes
    syntax: str  # the digest of what it says


class Plan(BaseModel):
    run: str
    name: str  # of its record and its log
    stage: str  # as in sweep.sweep_layers
    treatment: str | None  # likewise, for a job under a condition
    settings: dict[str, Any]
    code: dict[str, Module]
    importable: list[str]  # the modules of `code`, and those that only the settings need
    fingerprint: str
    pins: Pins
