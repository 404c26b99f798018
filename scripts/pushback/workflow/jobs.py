"""A job of one of our stages, as the submit host sees it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pushback.paths import RESULTS
from pushback.storage.records import within
from pushback.workflow.needs import Heavy, Light
from pushback.workflow.plan import Plan


@dataclass(frozen=True, eq=False)
class PlannedJob:
    plan: Plan
    needs: Light | Heavy
    inputs: list[str]  # within the run's folder, as are the outputs
    outputs: list[str]
    log: Path

    @property
    def folder(self) -> Path:
        return RESULTS / self.plan.run

    @classmethod
    def of(cls, job: Any) -> PlannedJob | None:
        """From Snakemake's job. None for a target, or for a rule of the user's own."""
        if not (stage := job.rule.params.get("stage")):
            return None
        folder = RESULTS / (plan := stage.plan(job.wildcards)).run
        inputs, outputs = (
            [within(folder, file) for file in files if Path(file).is_relative_to(RESULTS)]
            for files in (job.input, job.output)
        )
        return cls(plan, stage.needs, inputs, outputs, Path(job.log[0]))
