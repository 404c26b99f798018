"""The cells of an xlsx workbook, as its owner sees them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.escape import unescape

from pushback.errors import UserError, first_line
from pushback.questions.limits import check_size
from pushback.questions.values import Unreadable

_PLAIN_FORMAT = re.compile(r"(?P<commas>#,##)?(?P<whole>0+)(?:\.(?P<decimals>0+))?(?P<percent>%?)")


def sheets(path: Path) -> dict[str, list[list[Any]]]:
    """The rows of every visible sheet. A formula gives its stored value."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(f"{path}, unpacked,", size=sum(part.file_size for part in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about features that it cannot save
            values, formulas = (load_workbook(file, read_only=True, data_only=d, rich_text=d) for d in (True, False))
            visible = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return {name: list(_rows(path, values[name], formulas[name])) for name in visible}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(
            f"{path} is not an xlsx workbook, or has a password ({first_line(error)}). Save it again as xlsx or CSV."
        ) from error


def _rows(path: Path, values: Any, formulas: Any) -> Iterator[list[Any]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs store too small a size, which would hide rows
    filled = 0
    for row, as_typed in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        filled += any(cell.value is not None for cell in row)
        check_size(path, rows=filled - 1)
        yield list(map(_shown, row, as_typed))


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
    if not cell.is_date and (plain := _PLAIN_FORMAT.fullmatch(cell.number_format)):
        decimals = len(plain["decimals"] or "")
        number = Decimal(f"{cell.value:.15g}") * (100 if plain["percent"] else 1)
        width = len(plain["whole"]) + (decimals and decimals + 1) + (number < 0)
        rounded = number.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals)
        return f"{rounded:0{width}{',' if plain['commas'] else ''}.{decimals}f}{plain['percent']}"
    kind = "a date or a time" if cell.is_date else f"a number in the format {cell.number_format}"
    return Unreadable(f"cell {cell.coordinate} is {kind}, not text. Format the column as Text and type it again.")
