"""Directions and vectors, as safetensors files. Each carries the format version."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from pushback.errors import UserError
from pushback.storage.files import write_whole
from pushback.storage.formats import FORMAT_VERSION, check_format
from pushback.storage.migrations import was_ablated_within_blocks

IDENTITY = ("model", "revision", "base_model", "base_revision")
GATE = ("threshold", "reads")


@dataclass(frozen=True)
class Vector:
    values: np.ndarray  # [hidden]
    layer: int
    made_for: dict[str, str]  # `Model.identity()`
    # Whether it was chosen and tested with an ablation that also acts between a block's attention and its MLP.
    within_blocks: bool = field(default=True, kw_only=True)


@dataclass(frozen=True)
class Gate(Vector):
    """Its values are [3, hidden]: a probe, the vector that holds, and the vector that yields."""

    threshold: float  # it holds where the reading is above this
    reads: str = "probe"  # or, in a control, a measure of the reply's log-probability


def write_array(array: np.ndarray, path: Path, **metadata: object) -> None:
    """The tensor is named after the file."""
    metadata |= {"format_version": FORMAT_VERSION, "checksum": _checksum(array, metadata)}
    texts = {key: str(value) for key, value in metadata.items()}
    write_whole(path, _with_sorted_header(save({path.stem: np.ascontiguousarray(array)}, texts)))


def _with_sorted_header(content: bytes) -> bytes:
    """safetensors writes metadata in random order, so an equal tensor would look new to the stages after it."""
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8:end]), sort_keys=True).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + content[end:]


def read_array(path: Path) -> tuple[np.ndarray, dict[str, str]]:
    with safe_open(path, framework="np") as file:
        check_format((metadata := file.metadata())["format_version"], path)
        array = file.get_tensor(file.keys()[0])
    if metadata.get("checksum") not in (None, _checksum(array, metadata)):
        raise UserError(f"{path} was edited or damaged after it was made. Copy it again, or run the workflow again.")
    return array, metadata


def _checksum(array: np.ndarray, metadata: Mapping[str, object]) -> str:
    """A vector is often used away from its run, where no record vouches for it."""
    how = [metadata.get("layer"), *(metadata[key] for key in GATE if key in metadata)]
    return hashlib.sha256(array.tobytes() + " ".join(map(str, how)).encode()).hexdigest()


def write_vector(vector: Vector, path: Path) -> None:
    of_gate = {key: getattr(vector, key) for key in GATE if isinstance(vector, Gate)}
    write_array(vector.values, path, layer=vector.layer, **vector.made_for, **of_gate)


def read_vector(path: Path) -> Vector:
    try:
        values, metadata = read_array(path)
        if {"layer", "model", "revision"} <= set(metadata):
            layer, made_for = int(metadata["layer"]), {key: metadata[key] for key in IDENTITY if key in metadata}
            if values.ndim == 1:
                return Vector(values, layer, made_for, within_blocks=was_ablated_within_blocks(metadata))
            return Gate(values, layer, made_for, float(metadata["threshold"]), metadata["reads"])
    except SafetensorError, OSError, KeyError, TypeError:
        pass
    raise UserError(f"{path} is no vector of a run. Give a file named vector.safetensors from under results/.")
