"""An added vector as a llama.cpp control vector."""

from pathlib import Path
from tempfile import TemporaryDirectory

from gguf import GGUFWriter

from pushback.engine.interventions import Addition
from pushback.storage.files import write_whole


def write_control_vector(added: Addition, path: Path, description: str) -> None:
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
