"""Side effects as text, for the answer, the page and a model card."""

from collections.abc import Iterable

from pushback.report.text import Row, change, count, is_clear, percent
from pushback.stats.side_effects import KL, LOSS

# Any steering changes the loss measurably. From this many nats a token, about 5% in perplexity, it counts as a loss.
SMALLEST_LOSS = 0.05
HEADER = ["work", "measure", "condition", "items", "base", "value", "change [95%]"]


def is_clear_loss(row: Row) -> bool:
    """KL is no loss: it says how much has changed, and not whether for the worse."""
    if row["measure"] == KL or row["value_low"] is None or row["higher_is_better"] is None:
        return False
    is_worse = (row["value_diff"] < 0) == row["higher_is_better"]
    return is_clear(row, "value") and is_worse and (row["measure"] != LOSS or row["value_diff"] >= SMALLEST_LOSS)


def loss_in_words(row: Row) -> str:
    moved = f"{'fell' if row['value_diff'] < 0 else 'rose'} from {_value(row, 'value_against')} to {_value(row)}"
    return f"{row['measure']} on {row['work']} {moved}"


def cells(row: Row) -> list[str]:
    """As HEADER."""
    figures = count(row["n_items"]), _value(row, "value_against"), _value(row), _change(row)
    return [row["work"], row["measure"], row["condition"], *figures]


def lines(rows: Iterable[Row]) -> list[list[str]]:
    return [HEADER, *map(cells, rows)]


def _value(row: Row, column: str = "value") -> str:
    return "" if row[column] is None else percent(row[column]) if row["is_share"] else f"{row[column]:.3f}"


def _change(row: Row) -> str:
    if row["value_low"] is None:
        return "" if row["value_diff"] is None else f"{row['value_diff']:+.3f} (no interval)"
    if row["is_share"]:
        return change(row, "value")
    return "{value_diff:+.3f} [{value_low:+.3f}, {value_high:+.3f}]".format_map(row) + "*" * is_clear(row, "value")
