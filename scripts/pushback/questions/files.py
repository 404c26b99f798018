"""Rows from a table that a user saved. Every value is kept as text, so 007, 1.50 and NA stay what they are."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError, first_line
from pushback.questions.limits import MAX_BYTES, MAX_ROWS, check_size
from pushback.questions.values import Unreadable

# Where a row stands, for messages, and its values by column.
Located = tuple[str, Any]
SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx")
MOST_TITLE_ROWS = 20


class NoHeaderError(UserError):
    def __init__(self, path: Path, needed: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        filled = [[str(value) for value in row if value] for row in islice(rows, MOST_TITLE_ROWS)]
        likeliest = ", ".join(sorted(filled, key=len, reverse=True)[0] if filled else [])
        super().__init__(f"{path} needs a header with the columns {', '.join(needed)}. It has: {likeliest[:200]}")


def read_rows(path: Path, needed: Sequence[str], suffix: str | None = None) -> list[Located]:
    """The header of a CSV or a sheet is its first row that names the `needed` columns; a title above it is skipped."""
    suffix = suffix or path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"Cannot read {path}: a table's name ends in one of {', '.join(SUFFIXES)}.")
    try:
        check_size(path, size=path.stat().st_size)
        rows = list(islice(_rows(path, needed, suffix), MAX_ROWS + 1))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UserError(f"{path} is not UTF-8 text (line {line}). Save it again as UTF-8, or as xlsx.") from error
    except (OSError, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot read {path}: {first_line(error)}") from error
    check_size(path, rows=len(rows))
    return rows


def numbered(source: object, rows: Iterable[Any]) -> Iterator[Located]:
    return ((f"{source}, row {number}", row) for number, row in enumerate(rows, 1))


def column_name(header: object) -> str:
    return " ".join(str(header).replace("\ufeff", "").lower().split())


def _rows(path: Path, needed: Sequence[str], suffix: str) -> Iterator[Located]:
    if suffix == ".parquet":
        check_size(path, rows=pl.scan_parquet(path, glob=False).select(pl.len()).collect().item())
        return numbered(path, pl.read_parquet(path, glob=False).iter_rows(named=True))
    if suffix == ".xlsx":
        return _sheet_rows(path, needed)
    text = path.read_text(encoding="utf-8-sig")
    return _json_rows(path, text, suffix) if suffix in (".json", ".jsonl") else _delimited_rows(path, text, needed)


def _json_rows(path: Path, text: str, suffix: str) -> Iterator[Located]:
    """`datasets` writes one object per line even into a .json file, and wraps a list as {"data": [...]}."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    in_lines = len(lines) > 1 and all(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines[:2])
    if suffix == ".jsonl" or in_lines:
        return ((f"{path}, line {number}", _json(f"{path}, line {number}", line)) for number, line in lines)
    rows = _json(str(path), text)
    if isinstance(rows, dict) and len(lists := [value for value in rows.values() if isinstance(value, list)]) == 1:
        rows = lists[0]
    if not isinstance(rows, list):
        raise UserError(f"{path} must hold a list of objects, one per row. In pandas, use orient='records'.")
    return numbered(path, rows)


def _json(place: str, text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{place} is not valid JSON: {error}.") from error


def _sheet_rows(path: Path, needed: Sequence[str]) -> Iterator[Located]:
    """Those of every sheet that has the header."""
    from pushback.questions import workbooks  # imported here to spare other formats the time

    sheets, found = workbooks.sheets(path), False
    for name, rows in sheets.items():
        if (top := _header_index(rows, needed)) is not None:
            found = True
            body = ((f"{path}, sheet {name}, row {n}", row) for n, row in enumerate(rows[top + 1 :], top + 2))
            yield from _named(rows[top], body)
    if not found:
        raise NoHeaderError(path, needed, next(iter(sheets.values()), []))


def _delimited_rows(path: Path, text: str, needed: Sequence[str]) -> Iterator[Located]:
    lines = text.split("\n", MOST_TITLE_ROWS)[:MOST_TITLE_ROWS]
    tried: list[list[str]] = []
    for delimiter in ",;\t|":
        rows = [next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []) for line in lines]
        if (top := _header_index(rows, needed)) is not None:
            return _named(rows[top], _body(path, text, top + 1, delimiter, len(rows[top])))
        tried = max(tried, rows, key=lambda rows: max(map(len, rows), default=0))
    raise NoHeaderError(path, needed, tried)


def _body(path: Path, text: str, skipped: int, delimiter: str, width: int) -> Iterator[Located]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        islice(io.StringIO(text), skipped, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    place = f"{path}, line {skipped + 1}"
    try:
        for row, values in enumerate(reader, skipped + 2):
            if any(value.strip() for value in values[width:]):
                raise UserError(f"{place} has more cells than the header. Quote values that contain {delimiter!r}.")
            yield place, values
            line = skipped + reader.line_num + 1
            place = f"{path}, line {line}" + (f" (row {row} in a spreadsheet)" if row != line else "")
    except csv.Error as error:
        raise UserError(f"{place} has a stray or unclosed quote: {error}.") from error


def _header_index(rows: list[list[Any]], needed: Sequence[str]) -> int | None:
    wanted = set(map(column_name, needed))
    return next((i for i, row in enumerate(rows[:MOST_TITLE_ROWS]) if wanted <= set(map(column_name, row))), None)


def _named(header_values: list[Any], body: Iterable[Located]) -> Iterator[Located]:
    """Without blank rows, or repeats of the header."""
    header = list(map(column_name, header_values))
    twice = {n: Unreadable(f"two columns are named {n}. Remove one.") for n in header if header.count(n) > 1}
    for place, values in body:
        if any(str(value).strip() for value in values) and list(map(column_name, values)) != header:
            yield place, dict(zip_longest(header, values[: len(header)], fillvalue="")) | twice
