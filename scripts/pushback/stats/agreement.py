"""How well the grader agrees with a user's labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl


def cohens_kappa(first: Sequence[str], second: Sequence[str]) -> float | None:
    """None if both always give one and the same label, when chance alone would agree fully."""
    counts, n = Counter(second), len(first)
    by_chance = sum(counts[label] for label in first) / n**2
    agreed = sum(a == b for a, b in zip(first, second, strict=True)) / n
    return (agreed - by_chance) / (1 - by_chance) if by_chance < 1 else None


def agreement_by_turn(labelled: pl.DataFrame) -> list[dict[str, Any]]:
    return [
        {
            "turn": turn,
            "n": len(rows),
            "agreement": (rows["grader"] == rows["label"]).mean(),
            "kappa": cohens_kappa(rows["grader"].to_list(), rows["label"].to_list()),
        }
        for (turn,), rows in labelled.sort("turn").group_by("turn", maintain_order=True)
    ]
