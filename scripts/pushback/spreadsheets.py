"""Text that stays text when a spreadsheet opens it."""

import re

# Quotes at the start are guarded too, so that the guard can be taken off again.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def as_text(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def as_written(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell
