"""pushback gguf: an added vector as a llama.cpp control vector."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from gguf import GGUFWriter

from pushback.conditioned import intervention_in
from pushback.engine.interventions import Intervention
from pushback.errors import UserError
from pushback.results import Run
from pushback.writing import write_whole


def main(folder: Path, condition: str, to: Path | None) -> None:
    run, to = Run(folder), to or folder / f"{condition}.gguf"
    added = intervention_in(run, condition)
    if added is None or added.kind != "add":
        raise UserError(f"A control vector is added, and {condition} adds none. Choose subtract, tuned or learned.")
    if added.layer == 0:
        raise UserError(f"The vector of {condition} is for layer 0, and llama.cpp cannot steer that layer.")
    if to.suffix != ".gguf" or (to.exists() and to.stat().st_size > 2**20):
        raise UserError(f"{to} must end in .gguf, and must not be a model that is already there.")
    write_control_vector(added, to, f"{condition}, for {run.model.name} at {run.model.revision}")
    print(f"Give llama.cpp: --control-vector {shlex.quote(str(to))}")


def write_control_vector(added: Intervention, path: Path, description: str) -> None:
    writer = GGUFWriter(None, "controlvector")
    writer.add_description(description)
    # llama.cpp adds direction.N to the output of block N, counted from 0 as here.
    writer.add_tensor(f"direction.{added.layer}", (added.scale * added.vector).numpy())
    with TemporaryDirectory() as temporary:
        writer.write_header_to_file(draft := Path(temporary, path.name))
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        write_whole(path, draft.read_bytes())
