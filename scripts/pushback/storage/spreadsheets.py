"""Text that stays text when a spreadsheet opens it."""

import re

# A formula gets a leading quote. So does a formula that has quotes before it already, so that removing one quote
# always restores the text.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def as_text(value: str) -> str:
    return f"'{value}" if FORMULA.match(value) else value


def as_written(value: str) -> str:
    return value.removeprefix("'") if FORMULA.match(value) else value
