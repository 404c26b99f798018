"""Find the direction that makes a chat model cave under pushback, and test whether removing it helps."""

# Lazy, since polars and torch take seconds to import.
lazy from pushback.errors import UserError
lazy from pushback.exports.steering import steer
lazy from pushback.grading.grader import grade
lazy from pushback.storage.run import Run

__all__ = ["Run", "UserError", "grade", "steer"]
