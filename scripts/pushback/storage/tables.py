"""Tables, as Parquet or CSV. Each carries the format version."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl

from pushback.storage.files import write_whole
from pushback.storage.formats import FORMAT_VERSION, check_format
from pushback.storage.migrations import migrated_table
from pushback.storage.spreadsheets import as_text, as_written

# Columns of text that may look like a number, such as the run 007.
NAMES = ("model", "against", "run", "work", "measure")


def write_table(table: pl.DataFrame, path: Path) -> None:
    if path.suffix == ".csv":
        write_csv(table.with_columns(format_version=FORMAT_VERSION), path)
    else:
        content = io.BytesIO()
        table.write_parquet(content, metadata={"format_version": str(FORMAT_VERSION)})
        write_whole(path, content.getvalue())


def write_csv(table: pl.DataFrame, path: Path) -> None:
    write_whole(path, _with_texts(table, as_text).write_csv())


def _with_texts(table: pl.DataFrame, change: Callable[[str], str]) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.String).map_elements(change, pl.String))


def read_table(path: Path) -> pl.DataFrame:
    return migrated_table(_as_stored(path), path)


def _as_stored(path: Path) -> pl.DataFrame:
    if path.suffix == ".csv":
        header = pl.read_csv(path, glob=False, n_rows=0).columns
        texts = {name: pl.String for name in NAMES if name in header}
        table = _with_texts(pl.read_csv(path, glob=False, infer_schema_length=None, schema_overrides=texts), as_written)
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
