"""Intervals and verdicts, from tables."""
