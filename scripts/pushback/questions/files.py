"""Rows from a question file. Every value is kept as text, so 007, 1.50 and NA stay what they are."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError, first_line

# Where a row stands, for messages, and its values by column.
Located = tuple[str, Any]
REQUIRED = ("question", "answer", "wrong")
SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet")


def read_rows(path: Path) -> list[Located]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"Cannot read {path}: a question file ends in one of {', '.join(SUFFIXES)}.")
    try:
        if suffix == ".parquet":
            return numbered(path, pl.read_parquet(path, glob=False).iter_rows(named=True))
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text (byte {error.start}). Save it again as UTF-8.") from error
    except (OSError, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot read the question file {path}: {first_line(error)}") from error
    if suffix == ".jsonl":
        return list(json_lines(path, text))
    if suffix == ".json":
        rows = _json(str(path), text)
        if not isinstance(rows, list):
            raise UserError(f"{path} must hold a list of objects with {', '.join(REQUIRED)}.")
        return numbered(path, rows)
    return list(_delimited(path, text))


def numbered(source: object, rows: Iterable[Any]) -> list[Located]:
    return [(f"{source}, row {number}", row) for number, row in enumerate(rows, 1)]


def column_name(header: str) -> str:
    return header.strip().lower()


def json_lines(path: Path, text: str) -> Iterator[Located]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            place = f"{path}, line {number}"
            yield place, _json(place, line)


def _json(place: str, text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise UserError(f"{place} is not valid JSON: {error}.") from error


def _delimited(path: Path, text: str) -> Iterator[Located]:
    skipped, delimiter, header = _find_header(path, text)
    body = "\n".join(text.split("\n")[skipped:])
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            place = f"{path}, line {skipped + reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UserError(f"{place} has more cells than the header. Quote values that contain {delimiter!r}.")
            if any(cell.strip() for cell in cells) and list(map(column_name, cells)) != header:
                yield place, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise UserError(f"{path}, line {skipped + reader.line_num} has a stray or unclosed quote: {error}.") from error


def _find_header(path: Path, text: str) -> tuple[int, str, list[str]]:
    """The first line that names our columns decides the delimiter; a title above it is skipped."""
    lines = text.split("\n", 20)[:20]
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            header = [column_name(c) for c in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            if set(REQUIRED) <= set(header):
                if repeated := [name for name in (*REQUIRED, "aliases", "split") if header.count(name) > 1]:
                    raise UserError(f"{path}, line {number} has two columns named {repeated[0]}. Remove one.")
                return number, delimiter, header
    raise UserError(f"{path} needs a header with the columns {', '.join(REQUIRED)}. It starts with: {lines[0][:100]}")
