"""Progress as whole lines, which stay readable in a log. In a job of the workflow it goes to a listener instead."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

SECONDS_BETWEEN_LINES = 5.0


class Progress:
    listener: Callable[[float], object] | None = None  # is given the share that is done
    span = (0.0, 1.0)  # of the whole job, for the work that is now going on

    def __init__(self, label: str, total: float) -> None:
        self.label, self.total, self.done = label, total, 0.0
        self.started = self.printed = time.monotonic()

    def advance(self, amount: float = 1) -> None:
        self.reach(self.done + amount)

    def reach(self, done: float) -> None:
        self.done = done
        now = time.monotonic()
        if self.done <= 0 or now - self.printed < SECONDS_BETWEEN_LINES:
            return
        self.printed = now
        share = min(self.done / self.total, 1)
        if Progress.listener:
            Progress.listener(Progress.span[0] + share * (Progress.span[1] - Progress.span[0]))
            return
        left = timedelta(seconds=round((now - self.started) * (1 - share) / share))
        print(f"{self.label}: {share:.0%}, about {left} left", file=sys.stderr, flush=True)


@contextmanager
def part_of_job(number: int, count: int) -> Iterator[None]:
    """For a job of `count` parts of about equal length, counted from 0."""
    Progress.span = (number / count, (number + 1) / count)
    try:
        yield
    finally:
        Progress.span = (0.0, 1.0)
