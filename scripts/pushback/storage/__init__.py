"""A run's files: writing them whole, and reading them back in any format version. No torch."""
