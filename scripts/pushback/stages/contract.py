"""How the workflow calls a stage. A stage is a function, and its parameters are filled by name:

settings        an instance of the group that it is annotated with. The job reruns when one of those settings changes.
an input        of the rule: read as its annotation says, which is pl.DataFrame (several files are concatenated),
                Model, Vector, Gate, np.ndarray, Path or list[Path]. It keeps its default if the rule gives no file.
an output       of the rule: its Path, for a folder that the stage fills itself.
a wildcard      of the rule, such as `seed`, as an int or a str.
an argument     of a condition's step, such as `draw`.
job             the `Job` below.
treatment       in a rule with a `condition`: what that condition's treatment returns, which is called in the same way.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pushback.storage.pins import Pins


@dataclass(frozen=True)
class Job:
    name: str  # of its record and its log
    run: Path
    inputs: list[str]  # within the run's folder
    pins: Pins  # hub commits that the run has resolved. What a stage adds is recorded.
    is_forced: bool  # the command line asked for it to be done again, so nothing is reused
    code_without_grader: str  # a hash of the code that it runs, apart from grading/


class Made:
    """What a stage returns: a value for each output of its rule, and notes for its record.

    A value is a table, an array, a Vector, a Model, text or bytes. The workflow writes it to the output's file.
    """

    def __init__(self, notes: dict[str, Any] | None = None, **outputs: object) -> None:
        self.notes, self.outputs = notes or {}, outputs
