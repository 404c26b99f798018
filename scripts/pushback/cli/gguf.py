"""pushback gguf: an added vector as a llama.cpp control vector."""

import shlex
from pathlib import Path

from pushback.conditions import condition_named
from pushback.engine.interventions import Addition, FromPushback
from pushback.errors import UserError
from pushback.exports.conditioned import treatment_in
from pushback.exports.gguf import write_control_vector
from pushback.storage.run import Run


def main(folder: Path, condition: str, to: Path | None) -> None:
    run, to = Run(folder), to or folder / f"{condition}.gguf"
    added = treatment_in(run, condition).intervention
    if isinstance(added, FromPushback) or condition_named(condition).from_pushback:
        raise UserError(f"A control vector acts on every token, and {condition} only from the pushback on in this run.")
    if not isinstance(added, Addition):
        adding = [n for n in run.summary["condition"] if isinstance(treatment_in(run, n).intervention, Addition)]
        advice = f"Choose {' or '.join(adding)}." if adding else "Run a condition that does, such as subtract."
        raise UserError(f"A control vector is added, and {condition} adds none. {advice}")
    if added.layer == 0:
        raise UserError(f"The vector of {condition} is for layer 0, and llama.cpp cannot steer that layer.")
    if to.suffix != ".gguf" or (to.exists() and to.stat().st_size > 2**20):
        raise UserError(f"{to} must end in .gguf, and must not be a model that is already there.")
    write_control_vector(added, to, f"{condition}, for {run.model.name} at {run.model.revision}")
    print(f"Give llama.cpp: --control-vector {shlex.quote(str(to))}")
