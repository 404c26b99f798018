"""A call's progress and the time that it has left: for the terminal, and for the index through each run's call.json."""

import functools
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from pushback.storage.calls import LastCall, State
from pushback.storage.model import Model
from pushback.storage.records import read_record
from pushback.workflow.call import Call
from pushback.workflow.findings import finding_of
from pushback.workflow.jobs import PlannedJob
from pushback.workflow.needs import Heavy, Light, typical_seconds
from pushback.workflow.process import share_done
from pushback.workflow.terminal import duration, say

# Between two lines of progress lies a twentieth of the time so far, within these bounds. So a long log stays short.
FEWEST_SECONDS, MOST_SECONDS = 10, 300
# Before this share of the work is done, the pace says little.
FIRST_ESTIMATE = 0.03
# By the start of a job's name: its stage, where that has another name.
STAGES = {"grid": "cells", "shards": "cells", "toy": "model", "borrowed": "vectors", "labelled": "labels"}


class Board:
    def __init__(self, call: Call, running: Callable[[], list[PlannedJob]]) -> None:
        self._call, self._running, self._started = call, running, time.monotonic()
        self.left: list[PlannedJob] = []  # with those that are running
        self._finished: list[PlannedJob] = []
        self._shares: dict[Path, float] = {}  # by a job's log. It may count several steps, each from zero.
        self._ended, self._telling = threading.Event(), threading.Lock()
        self._last_calls = {
            folder: LastCall(settings=call.settings_of(folder.name).model_dump(mode="json")) for folder in call.folders
        }

    def start(self) -> None:
        self._record_progress("")
        if self.left:
            say(f"To do: {_stages_of(self.left)}")
        threading.Thread(target=self._tell_progress, daemon=True).start()

    def add_finished(self, job: PlannedJob) -> None:
        with self._telling:
            self._finished.append(job)
            self.left = [other for other in self.left if other is not job]
        if job.plan.name == "model":  # a download tells nothing about the pace of the work
            self._started = time.monotonic()
        if (record := read_record(job.folder, job.plan.name)) and (finding := finding_of(job, record.notes)):
            say(f"[{self._share():4.0%}] {f'{job.plan.run}: ' if self._call.comparison else ''}{finding}")

    def end(self, state: State, message: str = "") -> None:
        with self._telling:
            self._ended.set()
        unfinished = {job.folder for job in self.left}
        for folder, last_call in self._last_calls.items():
            is_spared = unfinished and folder not in unfinished  # another model's run is to blame
            ending = {"state": "finished"} if is_spared else {"state": state, "message": message}
            last_call.model_copy(update=ending).write(folder)

    def _tell_progress(self) -> None:
        while not self._ended.wait(max(FEWEST_SECONDS, min(MOST_SECONDS, (time.monotonic() - self._started) / 20))):
            with self._telling:
                if not self._ended.is_set():
                    say(line := self._line())
                    self._record_progress(line)

    def _line(self) -> str:
        share, running = self._share(), self._running()
        doing = f"running {_stages_of(running)}" if running else "waiting"
        if share < FIRST_ESTIMATE:
            return f"[{share:4.0%}] {doing}"
        return (
            f"[{share:4.0%}] about {duration((time.monotonic() - self._started) * (1 - share) / share)} left; {doing}"
        )

    def _share(self) -> float:
        cost_of = functools.cache(self._cost)
        costs = {job.log: cost_of(job.folder, job.needs) for job in self._finished + self.left}
        for job in self._running():
            self._shares[job.log] = max(self._shares.get(job.log, 0), share_done(job.log))
        shares = self._shares | {job.log: 1.0 for job in self._finished}
        return sum(shares.get(log, 0) * cost for log, cost in costs.items()) / (sum(costs.values()) or 1)

    def _cost(self, run: Path, needs: Light | Heavy) -> float:
        if isinstance(needs, Light):
            return 1
        parameters, questions = 10**9, read_record(run, "questions")
        with suppress(OSError, ValueError, KeyError, TypeError):  # the model may not be fetched yet
            parameters = Model.read(run / "model.json").parameters
        n_drawn = questions.notes.get("drawn", 0) if questions else 0
        return typical_seconds(needs.work, self._call.settings, n_drawn, parameters)

    def _record_progress(self, line: str) -> None:
        for folder, last_call in self._last_calls.items():
            last_call.model_copy(update={"message": line}).write(folder)


def _stages_of(jobs: Iterable[PlannedJob]) -> str:
    """As in `samples, sweep, cells (9)`, in the order given."""
    seen: dict[str, set[tuple[str, ...]]] = {}
    for job in jobs:
        name = job.plan.name.removeprefix("replies/").removeprefix("conditions/").replace("shards/samples", "samples")
        start, *rest = name.split("/")
        stage = STAGES.get(start, start)
        seen.setdefault(stage, set()).add((job.plan.run, *(rest[:2] if stage == "cells" else [])))
    return ", ".join(f"{stage} ({len(names)})" if len(names) > 1 else stage for stage, names in seen.items())
