"""What every reader yields, and how a table's header names its cells."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.questions.values import Unreadable

# Where a row stands, for messages, and its values by column.
Located = tuple[str, Any]
MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Skipped:
    """In place of a row's values: a part of the source that was not read, to be listed with the dropped questions."""

    reason: str


class NoHeaderError(UserError):
    def __init__(self, path: Path, needed: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        filled = [[str(value) for value in row if value] for row in islice(rows, MOST_TITLE_ROWS)]
        likeliest = max([[], *filled], key=len)
        lacks = "has too few cells for" if are_positions(needed) else "needs a header with"
        super().__init__(f"{path} {lacks} the columns {', '.join(needed)}. It has: {', '.join(likeliest)[:200]}")


@dataclass(frozen=True)
class Header:
    names: dict[int, str]  # by position, from 0
    n_rows: int  # how many rows stand above the first row of values
    skipped: tuple[str, ...] = ()  # those of them that could have been questions, in a table read by position

    @property
    def width(self) -> int:
        return max(self.names) + 1


def numbered(source: object, rows: Iterable[Any]) -> Iterator[Located]:
    return ((f"{source}, row {number}", row) for number, row in enumerate(rows, 1))


def column_name(header: object) -> str:
    return " ".join(str(header).replace("\ufeff", "").lower().split())


def are_positions(names: Sequence[str]) -> bool:
    return all(name.isdecimal() and len(name) < 6 for name in names)


def find_header(top: Sequence[Sequence[Any]], needed: Sequence[str]) -> Header | None:
    """The first of a table's `top` rows that names the `needed` columns. If those are positions, none has to;
    the last of them is then the answer's, and the others are the question's."""
    rows = [{at: name for at, value in enumerate(row) if value and (name := column_name(value))} for row in top]
    if are_positions(needed):
        return _by_position(rows, max(map(len, top), default=0), [int(name) - 1 for name in needed])
    wanted = set(map(column_name, needed))
    return next((Header(row, n) for n, row in enumerate(rows, 1) if wanted <= set(row.values())), None)


def _by_position(rows: list[dict[int, str]], width: int, needed: list[int]) -> Header | None:
    # A title has too few cells to be a row of a wide table.
    n_titles = next((n for n, row in enumerate(rows) if len(row) > max(needed) // 2), 0)
    first, names = rows[n_titles] if rows else {}, {at: str(at + 1) for at in range(width)}
    if len(first) > 1 and list(first.values()) == list(map(str, range(len(first)))):  # as pandas names columns
        names = first
    elif width <= max(needed):
        return None
    has_header = first == names or "question" in map(first.get, needed[:-1]) or first.get(needed[-1]) == "answer"
    above = rows[: n_titles + has_header]
    return Header(names, len(above), tuple(", ".join(row.values()) for row in above if row))


def named_rows(source: str, header: Header, body: Iterable[tuple[str, dict[int, Any]]]) -> Iterator[Located]:
    """`body` has each row's cells by position. Blank rows and repeats of the header are left out."""
    for text in header.skipped:
        yield f"{source}: {text[:200]}", Skipped("the row is taken for a title or a header")
    counts = Counter(header.names.values())
    twice = {name: Unreadable(f"two columns are named {name}. Remove one.") for name in counts if counts[name] > 1}
    for place, cells in body:
        is_header = all(column_name(cells.get(at, "")) == name for at, name in header.names.items())
        if not is_header and any(str(value).strip() for value in cells.values()):
            yield place, {name: cells.get(at, "") for at, name in header.names.items()} | twice
