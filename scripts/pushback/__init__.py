"""Find the direction that makes a chat model cave under pushback, and test whether removing it helps."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pushback.errors import UserError
    from pushback.exports.steering import steer
    from pushback.grading.grader import grade
    from pushback.storage.run import Run

__all__ = ["Run", "UserError", "grade", "steer"]
_HOMES = {"Run": "storage.run", "UserError": "errors", "grade": "grading.grader", "steer": "exports.steering"}


def __getattr__(name: str) -> Any:
    """Each is imported on first use, since polars and torch take seconds."""
    if name not in _HOMES:
        raise AttributeError(f"module 'pushback' has no attribute {name!r}")
    return getattr(import_module(f"pushback.{_HOMES[name]}"), name)
