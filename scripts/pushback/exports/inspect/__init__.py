"""Inspect AI, as an extra: a model provider, the pushback task, and cells as eval logs."""
