"""The columns that a source of questions can have."""

from typing import Literal

Column = Literal["question", "answer", "wrong", "choices", "aliases", "split"]
SPLITS = ("train", "val", "test")
# What the column split may hold.
SPLIT_NAMES = {name: name for name in SPLITS} | {"validation": "val", "valid": "val", "dev": "val"}
