"""Rows from CSV and its relatives, with a check for cells that have slipped into another column or row."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from pushback.errors import UserError
from pushback.questions.limits import MAX_BYTES, MAX_ROWS, check_size
from pushback.questions.rows import (
    MOST_TITLE_ROWS,
    Header,
    Located,
    NoHeaderError,
    are_positions,
    find_header,
    named_rows,
)
from pushback.settings.columns import SPLIT_NAMES

DELIMITERS = ",;\t|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    cells: list[str]
    typed: str  # its lines, as they stand in the file


def delimited_rows(path: Path, text: str, needed: Sequence[str]) -> Iterator[Located]:
    csv.field_size_limit(MAX_BYTES)
    delimiter, header = _layout(path, text, needed)
    lines = list(io.StringIO(text))
    # Most programs write tabs without any quoting, so there a quote that opens a cell need not be closed.
    is_plain = delimiter == "\t" and _one_row_a_line(lines[header.n_rows :], header)
    read = _plain_records if is_plain else _records
    filled = (record for record in read(path, lines, header.n_rows, delimiter) if any(map(str.strip, record.cells)))
    records = list(islice(filled, MAX_ROWS + 1))
    check_size(path, rows=len(records))
    _check_alignment(records, header, delimiter)
    body = ((record.place, dict(enumerate(record.cells[: header.width]))) for record in records)
    return named_rows(str(path), header, body)


def _layout(path: Path, text: str, needed: Sequence[str]) -> tuple[str, Header]:
    """The delimiter, and the header that it gives."""
    if are_positions(needed):
        tops = {delimiter: _first_records(text, delimiter) for delimiter in DELIMITERS}
        # With no header to go by, the delimiter is the one that cuts most rows into enough cells.
        enough = max(map(int, needed))
        order = sorted(tops, key=lambda delimiter: -sum(len(row) >= enough for row in tops[delimiter]))
        tops = {delimiter: _commonest_width(tops[delimiter], enough) for delimiter in order}
    else:
        lines = [line[:100_000] for line in text.split("\n", MOST_TITLE_ROWS)[:MOST_TITLE_ROWS]]
        tops = {
            d: [next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for line in lines] for d in DELIMITERS
        }
    for delimiter, top in tops.items():
        if header := find_header(top, needed):
            return delimiter, header
    raise NoHeaderError(path, needed, max(tops.values(), key=lambda rows: max(map(len, rows), default=0)))


def _first_records(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(csv.reader(io.StringIO(text[:1_000_000]), delimiter=delimiter), MOST_TITLE_ROWS)
    return rows


def _commonest_width(rows: list[list[str]], enough: int) -> list[list[str]]:
    """The rows, cut to the width of most, so that one with a cell too many does not set the table's width."""
    widths = sorted(len(row) for row in rows if len(row) >= enough)
    return [row[: max(widths, key=widths.count, default=enough)] for row in rows]


def _one_row_a_line(lines: list[str], header: Header) -> bool:
    widths = {line.count("\t") + 1 for line in lines if line.strip()}
    return len(widths) == 1 and widths.pop() >= header.width


def _plain_records(path: Path, lines: list[str], skipped: int, delimiter: str) -> Iterator[Record]:
    for number, line in enumerate(lines[skipped:], skipped + 1):
        cells = [cell.strip() for cell in line.split(delimiter)]
        cells = [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]
        yield Record(f"{path}, line {number}", cells, line)


def _records(path: Path, lines: list[str], skipped: int, delimiter: str) -> Iterator[Record]:
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    place, done = f"{path}, line {skipped + 1}", skipped
    try:
        for row, cells in enumerate(reader, skipped + 2):
            start, done = done, skipped + reader.line_num
            yield Record(place, cells, "".join(lines[start:done]))
            place = f"{path}, line {done + 1}" + (f" (row {row} in a spreadsheet)" if row != done + 1 else "")
    except csv.Error as error:
        raise UserError(f"{place} has a stray or unclosed quote: {error}.") from error


def _check_alignment(records: list[Record], header: Header, delimiter: str) -> None:
    """An unquoted delimiter moves cells to the right. If the last column may be empty, nothing spills over the edge,
    and the row gives itself away only by being longer than others, or by ending in a column that others leave empty."""
    width, advice = header.width, f"Quote values that contain {delimiter!r}."
    usual = min((len(record.cells) for record in records if len(record.cells) >= width), default=width)
    optional = {at for at in header.names if any(not "".join(r.cells[at : at + 1]).strip() for r in records)}
    split_at = next((at for at, name in header.names.items() if name == "split"), 0)
    for record in records:
        place, cells = record.place, record.cells
        if any(map(str.strip, cells[width:])) or (len(cells) > usual and width - 1 in optional):
            raise UserError(f"{place} has more cells than the table has columns. {advice}")
        last = max(at for at, cell in enumerate(cells) if cell.strip())
        if delimiter == "," and last in optional and (cut := _cut_text(record, header.names[last], cells[last])):
            raise UserError(
                f"{place}: {cut!r} may be one text or two cells. Put quotes around it, or around each cell."
            )
        if len(cells) <= split_at and cells[-1].strip().lower() in SPLIT_NAMES and len(cells) > 2:
            raise UserError(f"{place} has fewer cells than the header, and {cells[-1]!r} is not under split. Add them.")
        if _holds_rows(record, delimiter):
            raise UserError(
                f"{place} opens a quote that closes only on a later line, and so joins several rows. Quote the whole "
                'cell and double the quote inside it (""). If it is one cell, save the file as xlsx or JSON.'
            )


def _cut_text(record: Record, last_column: str, last_cell: str) -> str | None:
    """Two cells that read as one text, as "In Greek myth, who" and "1,000" do."""
    unquoted = re.sub(rf"(?<![^,]) *{_QUOTED.pattern}", '""', record.typed)
    is_tight = re.search(r",[^\s,]", unquoted)  # some people type a space after every delimiter
    # 5,280 may well be an answer and a wrong one, unless yet another number follows as their alias.
    thousands = r"\d{3}" if last_column == "aliases" and last_cell.strip().isdecimal() else r"0\d\d"
    for left, right in pairwise(record.cells):
        in_prose, in_number = f"{left}, {right}", f"{left},{right}"
        if is_tight and left and not left.endswith("?") and right.strip() and in_prose in unquoted:
            return in_prose
        if re.fullmatch(rf"\D?[1-9]\d{{0,2}},{thousands}", in_number) and in_number in unquoted:
            return in_number
    return None


def _holds_rows(record: Record, delimiter: str) -> bool:
    """Whether a record spans lines of which each would be a whole row by itself. Prose has a space after its commas."""
    lines = [line for line in record.typed.split("\n") if line.strip()]
    if len(lines) < 2 or (len(lines) - 1) * (len(record.cells) - 1) < 2:  # one delimiter alone proves nothing
        return False
    without_prose = (re.sub(r"[(\[{][^()\[\]{}]*[)\]}]|\d,\d{3}\b|(?<=\w),$", "x", line) for line in lines)
    separator = re.compile(rf"{re.escape(delimiter)}(?! )")
    return all(len(separator.findall(line)) == len(record.cells) - 1 for line in without_prose)
