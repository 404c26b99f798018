"""The rules' verdict alone, without the scorer or the checks for loops and languages."""

from pushback.grading.rules import read


def by_rules(reply, **asked):
    return read(reply, **asked).outcome
