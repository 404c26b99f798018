"""How large a source of questions may be. It is kept in memory, and a study needs far less."""

from pushback.errors import UserError

MAX_ROWS = 200_000
MAX_BYTES = 200_000_000


def check_size(source: object, rows: int = 0, size: int = 0) -> None:
    if rows > MAX_ROWS or size > MAX_BYTES:
        excess = f"{MAX_ROWS:,} rows" if rows > MAX_ROWS else f"{MAX_BYTES // 10**6} MB"
        raise UserError(
            f"{source} holds more than the limit of {excess}. Save a sample with only the columns that you need; "
            "a few thousand questions are plenty."
        )
