"""For work in another process, whose module the tests' own process must not import."""

import pkgutil


def call(name, *arguments):
    return pkgutil.resolve_name(name)(*arguments)
