"""Question sources, splits and the grader."""
