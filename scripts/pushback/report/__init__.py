"""The report page, from tables."""
