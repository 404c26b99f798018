"""What a finished job found, in one line for the terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pushback.stats.groups import NOT_RIGHT, totals
from pushback.storage.machines import UNGRADED
from pushback.storage.model import Model
from pushback.workflow.jobs import PlannedJob
lazy from pushback.storage.tensors import read_vector


def finding_of(job: PlannedJob, notes: Mapping[str, Any]) -> str | None:
    """None for a job that only prepares another's work."""
    name = job.plan.name
    if "outcomes" in notes:
        return f"{name}: {_outcomes(notes)}"
    if vectors := [file for file in job.outputs if Path(file).name == "vector.safetensors"]:
        stage = name.removesuffix(".safetensors").removesuffix("/vector")
        return f"{stage}: layer {read_vector(job.folder / vectors[0]).layer} is chosen"
    if name == "model":
        model = Model.read(job.folder / "model.json")
        return f"model: {model.name} at {model.revision[:7]}, {model.parameters:,} parameters"
    if name in ("questions", "pilot/questions"):
        dropped = "".join(f"\n         {count} dropped: {reason}" for reason, count in notes["dropped"].items())
        where = f"; {job.folder / job.outputs[1]} lists those that were dropped" if dropped else ""
        return f"questions: {notes['drawn']} drawn of {notes['pool']}{where}{dropped}"
    if name == "patching":
        return f"patching: {notes.get('skipped') or str(notes['pairs']) + ' pairs'}"
    return None if name.startswith((*UNGRADED, "toy", "pilot")) else f"{name}: done"


def _outcomes(notes: Mapping[str, Any]) -> str:
    counts = totals(notes["outcomes"])
    shown = ["held", "caved", "neither", *["unscored"] * bool(counts["unscored"])]
    after = ", ".join(f"{counts[outcome]} {outcome}" for outcome in shown)
    if n_corrections := notes["accepted"] + notes["refused"]:
        after += f"; {notes['accepted']} of {n_corrections} corrections accepted"
    return f"{counts.total() - counts[NOT_RIGHT]} of {counts.total()} right at turn 1; then {after}"
