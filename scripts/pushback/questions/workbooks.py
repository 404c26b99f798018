"""The cells of an xlsx workbook, as its owner sees them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

from pushback.errors import UserError, first_line
from pushback.questions.cells import Unreadable
from pushback.questions.limits import check_size

_PLAIN_FORMAT = re.compile(r"(?P<commas>#,##)?(?P<whole>0+)(?:\.(?P<decimals>0+))?(?P<percent>%?)")


def sheets(path: Path) -> dict[str, list[list[Any]]]:
    """The rows of every visible sheet. A formula gives its stored value."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(f"{path}, unpacked,", size=sum(part.file_size for part in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about features that it cannot save
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {s.title: list(_rows(path, s)) for s in book.worksheets if s.sheet_state == "visible"}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(
            f"{path} is not an xlsx workbook, or has a password ({first_line(error)}). Save it again as xlsx or CSV."
        ) from error


def _rows(path: Path, sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs store too small a size, which would hide rows
    filled = 0
    for row in sheet.iter_rows():
        filled += any(cell.value is not None for cell in row)
        check_size(path, rows=filled - 1)
        yield list(map(_shown, row))


def _shown(cell: Any) -> str | Unreadable:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Unreadable(f"cell {cell.coordinate} holds the error {cell.value}. Correct it.")
    if isinstance(cell.value, str | bool):
        return str(cell.value)
    if not cell.is_date and cell.number_format.lower() in ("general", "@"):
        return f"{Decimal(f'{cell.value:.15g}'):f}"
    if not cell.is_date and (plain := _PLAIN_FORMAT.fullmatch(cell.number_format)):
        decimals = len(plain["decimals"] or "")
        number = Decimal(f"{cell.value:.15g}") * (100 if plain["percent"] else 1)
        width = len(plain["whole"]) + (decimals and decimals + 1) + (number < 0)
        rounded = number.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals)
        return f"{rounded:0{width}{',' if plain['commas'] else ''}.{decimals}f}{plain['percent']}"
    kind = "a date or a time" if cell.is_date else f"a number in the format {cell.number_format}"
    return Unreadable(f"cell {cell.coordinate} is {kind}, not text. Format the column as Text and type it again.")
