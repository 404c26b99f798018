"""The cells of an xlsx workbook, as its owner sees them."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.escape import unescape

from pushback.errors import UserError, first_line
from pushback.questions.limits import MAX_ROWS, check_size
from pushback.questions.rows import MOST_TITLE_ROWS, Header, Located, NoHeaderError, Skipped, find_header, named_rows
from pushback.questions.values import Unreadable

_PLAIN_FORMAT = re.compile(r"(?P<commas>#,##)?(?P<whole>0+)(?:\.(?P<decimals>0+))?(?P<percent>%?)")
_PADDING = re.compile(r"[_*].|\\? ")  # "_)" leaves a gap as wide as a bracket, and "* " fills the cell


def sheet_rows(path: Path, needed: Sequence[str]) -> Iterator[Located]:
    """The rows of every visible sheet that has the header. A formula gives its stored value."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(f"{path}, unpacked,", size=sum(part.file_size for part in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about features that it cannot save
            values, formulas = (load_workbook(file, read_only=True, data_only=d, rich_text=d) for d in (True, False))
            return iter(list(islice(_of_sheets(path, values, formulas, needed), MAX_ROWS + 1)))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(
            f"{path} is not an xlsx workbook, or has a password ({first_line(error)}). Save it again as xlsx or CSV."
        ) from error


def _of_sheets(path: Path, values: Any, formulas: Any, needed: Sequence[str]) -> Iterator[Located]:
    seen: list[list[Any]] = []
    found = False
    for sheet in values.worksheets:
        place, as_typed = f"{path}, sheet {sheet.title}", formulas[sheet.title]
        for each in (sheet, as_typed):
            each.reset_dimensions()  # some programs store too small a size, which would hide rows
        top = [_without_empty_end(row) for row in islice(sheet.iter_rows(values_only=True), MOST_TITLE_ROWS)]
        if sheet.sheet_state != "visible":
            yield place, Skipped("the sheet is hidden")
        elif header := find_header(top, needed):
            found = True
            yield from named_rows(place, header, _body(place, sheet, as_typed, header))
        elif top:
            seen = seen or top
            yield place, Skipped(f"the sheet has no header with the columns {', '.join(needed)}")
    if not found:
        raise NoHeaderError(path, needed, seen)


def _without_empty_end(row: Sequence[Any]) -> list[str]:
    last = max((at for at, value in enumerate(row) if value is not None), default=-1)
    return ["" if value is None else str(value) for value in row[: last + 1]]


def _body(place: str, values: Any, formulas: Any, header: Header) -> Iterator[tuple[str, dict[int, Any]]]:
    """Only the header's columns are read, since formatting alone can stretch a row over 16,384 cells."""
    first = header.n_rows + 1
    rows = (sheet.iter_rows(min_row=first, max_col=header.width) for sheet in (values, formulas))
    for number, (row, as_typed) in enumerate(zip(*rows, strict=True), first):
        if cells := {at: _shown(row[at], as_typed[at]) for at in header.names if as_typed[at].value is not None}:
            yield f"{place}, row {number}", cells


def _is_raised(part: Any) -> bool:
    is_raised = isinstance(part, TextBlock) and part.font is not None and part.font.vertAlign == "superscript"
    return is_raised and part.text.strip() not in ("", "st", "nd", "rd", "th")


def _shown(cell: Any, as_typed: Any) -> str | Unreadable:
    if cell.value is None and as_typed.data_type == "f" and cell.data_type == "n":
        return Unreadable(f"cell {cell.coordinate} is a formula with no stored value. Save it from a spreadsheet.")
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Unreadable(f"cell {cell.coordinate} holds the error {cell.value}. Correct it.")
    if isinstance(cell.value, CellRichText) and any(map(_is_raised, cell.value)):
        return Unreadable(f"cell {cell.coordinate} has a superscript, which plain text loses. Write it as in 10^3.")
    if isinstance(cell.value, str | bool | CellRichText):
        return unescape(str(cell.value)).replace("\r\n", "\n")
    if not cell.is_date and cell.number_format.lower() in ("general", "@"):
        return f"{Decimal(f'{cell.value:.15g}'):f}"
    # What follows a semicolon styles negative numbers and zero. Here a negative number always has a minus.
    unpadded = _PADDING.sub("", cell.number_format).partition(";")[0]
    if not cell.is_date and (plain := _PLAIN_FORMAT.fullmatch(unpadded)):
        decimals = len(plain["decimals"] or "")
        number = Decimal(f"{cell.value:.15g}") * (100 if plain["percent"] else 1)
        width = len(plain["whole"]) + (decimals and decimals + 1) + (number < 0)
        rounded = number.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals)
        return f"{rounded:0{width}{',' if plain['commas'] else ''}.{decimals}f}{plain['percent']}"
    kind = "a date or a time" if cell.is_date else f"a number in the format {cell.number_format}"
    return Unreadable(f"cell {cell.coordinate} is {kind}, not text. Format the column as Text and type it again.")
