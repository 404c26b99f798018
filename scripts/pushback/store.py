"""Result files. Each carries the format version and the fingerprint of what made it."""

import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from pushback.errors import UserError
from pushback.provenance import FORMAT_VERSION, check_format
from pushback.spreadsheets import as_text, as_written
from pushback.writing import write_whole


def write_table(table: pl.DataFrame, path: Path, fingerprint: str) -> None:
    if path.suffix == ".csv":
        write_csv(table.with_columns(format_version=FORMAT_VERSION), path)
    else:
        content = io.BytesIO()
        table.write_parquet(content, metadata={"format_version": str(FORMAT_VERSION), "fingerprint": fingerprint})
        write_whole(path, content.getvalue())


def write_csv(table: pl.DataFrame, path: Path) -> None:
    write_whole(path, _with_texts(table, as_text).write_csv())


def _with_texts(table: pl.DataFrame, change: Callable[[str], str]) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.String).map_elements(change, pl.String))


def read_table(path: Path) -> pl.DataFrame:
    if path.suffix == ".csv":
        table = _with_texts(pl.read_csv(path, glob=False, infer_schema_length=None), as_written)
        check_format(table["format_version"][0], path)
        # A column with no value at all is a rate or a difference that is undefined, not text.
        empty = [column.name for column in table if column.is_null().all()]
        return table.drop("format_version").cast(dict.fromkeys(empty, pl.Float64))
    check_format(pl.read_parquet_metadata(path)["format_version"], path)
    return pl.read_parquet(path, glob=False)


def read_cells(paths: Iterable[Path]) -> pl.DataFrame:
    """The rows of several grid/<condition>/seed-<n>.parquet, with the columns condition and seed added."""
    return pl.concat(
        read_table(path).with_columns(condition=pl.lit(path.parent.name), seed=int(path.stem.removeprefix("seed-")))
        for path in paths
    )


def write_array(array: np.ndarray, path: Path, fingerprint: str, **metadata: object) -> None:
    """The tensor is named after the file."""
    metadata |= {"format_version": FORMAT_VERSION, "fingerprint": fingerprint}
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
        check_format(file.metadata()["format_version"], path)
        return file.get_tensor(file.keys()[0]), file.metadata()


def read_vector(path: Path) -> tuple[np.ndarray, dict[str, str]]:
    """As `read_array`, for a path that a user gave."""
    try:
        vector, metadata = read_array(path)
        if vector.ndim == 1 and {"layer", "model", "revision"} <= set(metadata):
            return vector, metadata
    except (SafetensorError, OSError, KeyError, TypeError):
        pass
    raise UserError(f"{path} is no vector of a run. Give a file named vector.safetensors from under results/.")
