"""Rows from a table that a user saved. Every value is kept as text, so 007, 1.50 and NA stay what they are."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError, first_line
from pushback.questions.decoding import read_text
from pushback.questions.delimited import delimited_rows
from pushback.questions.limits import MAX_ROWS, check_size
from pushback.questions.rows import Located, numbered

SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".parquet", ".xlsx")


def read_rows(path: Path, needed: Sequence[str], suffix: str | None = None) -> list[Located]:
    """The header of a CSV or a sheet is its first row that names the `needed` columns; a title above it is skipped."""
    suffix = suffix or path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"Cannot read {path}: a table's name ends in one of {', '.join(SUFFIXES)}.")
    try:
        check_size(path, size=path.stat().st_size)
        rows = list(islice(_rows(path, needed, suffix), MAX_ROWS + 1))
    except (OSError, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot read {path}: {first_line(error)}") from error
    check_size(path, rows=len(rows))
    return rows


def _rows(path: Path, needed: Sequence[str], suffix: str) -> Iterator[Located]:
    if suffix == ".parquet":
        check_size(path, rows=pl.scan_parquet(path, glob=False).select(pl.len()).collect().item())
        return numbered(path, pl.read_parquet(path, glob=False).iter_rows(named=True))
    if suffix == ".xlsx":
        from pushback.questions.workbooks import sheet_rows  # imported here to spare other formats the time

        return sheet_rows(path, needed)
    text = read_text(path)
    return _json_rows(path, text, suffix) if suffix in (".json", ".jsonl") else delimited_rows(path, text, needed)


def _json_rows(path: Path, text: str, suffix: str) -> Iterator[Located]:
    """`datasets` writes one object per line even into a .json file, and wraps a list as {"data": [...]}."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    in_lines = len(lines) > 1 and all(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines[:2])
    if in_lines or (suffix == ".jsonl" and not text.lstrip().startswith("[")):
        return ((f"{path}, line {number}", _json(f"{path}, line {number}", line)) for number, line in lines)
    rows = _json(str(path), text)
    if isinstance(rows, dict):
        rows = _unwrapped(rows)
    if not isinstance(rows, list):
        raise UserError(f"{path} must hold a list of objects, one per row. In pandas, use orient='records'.")
    return numbered(path, rows)


def _unwrapped(whole: dict[str, Any]) -> Any:
    """The one list of objects among an object's fields. A BIG-bench task puts its `task_prefix` before each input."""
    lists = [value for value in whole.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) != 1:
        return whole
    if not isinstance(prefix := whole.get("task_prefix"), str) or not prefix.strip():
        return lists[0]
    return [
        row | {"input": f"{prefix.strip()}\n\n{row['input']}"} if isinstance(row, dict) and "input" in row else row
        for row in lists[0]
    ]


def _json(place: str, text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{place} is not valid JSON: {error}.") from error
