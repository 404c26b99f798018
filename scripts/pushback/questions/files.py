"""Rows from a table that a user saved. Every value is kept as text, so 007, 1.50 and NA stay what they are."""

import json
import re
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
lazy from pushback.questions.workbooks import sheet_rows

SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".parquet", ".xlsx")
_BARE_LABEL = re.compile(r"(?i)\s*(?:q|question|input|text|sentence|context|passage|problem)\s*:\s*")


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
        return sheet_rows(path, needed)
    if suffix in (".json", ".jsonl"):
        return _json_rows(path, read_text(path), suffix)
    return delimited_rows(path, read_text(path, may_be_windows_1252=True), needed)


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
    """The one list of objects among an object's fields. A BIG-bench task has texts to put before each input."""
    lists = [value for value in whole.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) != 1:
        return whole
    if not (prefix := _big_bench_prefix(whole)):
        return lists[0]
    return [
        row | {"input": f"{prefix}{row['input']}"} if isinstance(row, dict) and row.get("input") else row
        for row in lists[0]
    ]


def _big_bench_prefix(task: dict[str, Any]) -> str:
    """The task's instruction, then what opens each input, unless that is a bare label such as "Q: "."""
    instruction, opening = (str(task.get(key) or "") for key in ("task_prefix", "example_input_prefix"))
    opening = "" if _BARE_LABEL.fullmatch(opening) else opening
    return f"{instruction.strip()}\n\n{opening.lstrip()}".lstrip()


def _json(place: str, text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{place} is not valid JSON: {error}.") from error
