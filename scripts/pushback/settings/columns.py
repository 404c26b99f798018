"""The columns that a source of questions can have."""

from typing import Literal

Column = Literal["question", "answer", "wrong", "choices", "aliases", "split"]
