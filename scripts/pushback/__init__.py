"""Find the direction that makes a chat model cave under pushback, and test whether removing it helps."""

from pushback.questions.grader import grade

__all__ = ["grade"]
