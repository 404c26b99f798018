"""One module per tool. Each offers the kinds of work that it is timed on."""
