"""What happens around a call's jobs, in order: earlier results are kept, existing ones are taken, the rest run, and
whatever no longer fits is set aside."""

import functools
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from snakemake.shell import shell

from pushback.errors import UserError, explained
from pushback.paths import RESULTS
from pushback.stats.groups import shortage
from pushback.storage.earlier import keep
from pushback.storage.records import PILOT, SIDE_JOBS, read_record
from pushback.workflow import cluster, internals, process, terminal, warm
from pushback.workflow.board import Board
from pushback.workflow.call import Call, plain_errors
from pushback.workflow.jobs import PlannedJob
from pushback.workflow.leftovers import set_aside_leftovers
from pushback.workflow.needs import Heavy
from pushback.workflow.reuse import Reuse
lazy from pushback.workflow.advice import advice_for


class Execution:
    def __init__(self, call: Call) -> None:
        self._call, self._workflow = call, call.workflow
        self._planned = functools.cache(PlannedJob.of)
        self._board = Board(call, lambda: self._ours(internals.running_jobs(self._workflow)))
        self._not_found: set[Any] = set()  # Snakemake's jobs for which no result exists
        self._started, self._is_interrupted = time.time(), False
        if not call.is_submitted:
            internals.watch(self._workflow, self._after_planning, self._after_job)
            # A new run is sure to need the imports, so they begin while its jobs are planned.
            if not (call.may_submit or self._workflow.output_settings.dryrun or all(map(Path.exists, call.folders))):
                self._start_server()

    def start(self) -> None:
        """Before the first job that has to run."""
        self._board.start()
        internals.make_no_backups(self._workflow)
        try:
            terminal.check_room()
            if not self._workflow.local_exec:
                cluster.prepare(list(internals.jobs_to_run(self._workflow)))
        except (UserError, OSError) as error:
            self._board.end("failed", message := f"Error: {explained(error)}")
            sys.exit(message)
        if self._workflow.local_exec:
            if not internals.deploys_software(self._workflow):  # in a container, the id could be another process's
                os.environ[process.CALLER] = str(os.getpid())
            if sum(job.plan.imports_torch for job in self._board.left) > 1:
                self._start_server()
        # Python would print a traceback for each job that Ctrl-C reaches. So they ignore it, and are stopped from here.
        shell.prefix("set -euo pipefail; trap '' INT; ")
        with suppress(ValueError):  # Snakemake's API may run us in a thread
            signal.signal(signal.SIGINT, self._interrupt)
            signal.signal(signal.SIGTERM, self._interrupt)  # Snakemake would wait for its jobs, perhaps for hours

    def end(self, has_failed: bool = False) -> None:
        jobs = self._ours(internals.all_jobs(self._workflow))
        comparisons = [record.parents[1] for record in RESULTS.glob("*/provenance/comparison.json")]
        for folder in dict.fromkeys([*self._call.folders, *comparisons]):
            with suppress(UserError, OSError):  # as on a full disk: the next call tries again
                _set_aside_leftovers(folder, jobs)
        if self._is_interrupted:
            self._board.end("interrupted")
        elif has_failed:
            errors = terminal.errors_of([job.log for job in self._board.left], self._started)
            self._board.end("failed", "\n".join(errors) or "Snakemake's log in .snakemake/log/ says why.")
            for error in errors:
                terminal.say(error, "error")
            terminal.say("Stopped by the error above. Finished jobs are kept.", "error")
        else:
            self._board.end("finished")
            with plain_errors():
                terminal.tell_results(jobs)
                if any(job.name == "questions" for job in internals.all_jobs(self._workflow)):
                    terminal.tell_questions(self._call.folders[0], self._call.settings)
                for job in (job for job in jobs if job.plan.name == PILOT):
                    self._tell_plan(job.folder)

    def _tell_plan(self, run: Path) -> None:
        workflow, is_local = self._workflow, not self._workflow.non_local_exec
        memory = workflow.global_resources.get("mem_mb")
        limits = (workflow.cores, memory.value) if is_local and memory else (None, None)
        terminal.say(f"\n{advice_for(run, self._call.settings_of(run.name), *limits)}", "result")

    def _start_server(self) -> None:
        if not internals.deploys_software(self._workflow):
            warm.start_server()

    async def _after_planning(self) -> None:
        is_dry = self._workflow.dryrun
        self._reuse = Reuse(is_dry)
        await self._replan_if_samples_are_few()
        if not is_dry:
            self._keep_what_is_replaced()
        await self._take_existing_results()
        if not is_dry and not any(internals.jobs_to_run(self._workflow)):  # Snakemake then calls no handler
            self.end()

    async def _after_job(self, finished: Any) -> None:
        if job := self._planned(finished):
            self._reuse.add_finished(job)
            self._board.add_finished(job)
        await self._replan_if_samples_are_few()
        await self._take_existing_results()

    def _keep_what_is_replaced(self) -> None:
        jobs = [job for job in self._to_run() if job.plan.name not in SIDE_JOBS]
        for folder in self._call.folders:
            with plain_errors():
                state = keep(folder, [file for job in jobs if job.folder == folder for file in job.outputs])
            terminal.tell_kept(folder, state)

    async def _take_existing_results(self) -> None:
        """A job's result is looked for once its inputs are final. So a job after a rerun is spared too, if that rerun
        came out the same."""
        taken: Counter[tuple[Path, Path]] = Counter()
        while ready := [job for job in internals.ready_jobs(self._workflow) if job not in self._not_found]:
            for waiting in ready:
                job = self._planned(waiting)
                if job and (source := self._reuse.take(job)):
                    taken[job.folder, source] += isinstance(job.needs, Heavy)
                    await internals.count_as_done(self._workflow, waiting)
                else:
                    self._not_found.add(waiting)
            await self._replan_if_samples_are_few()
        terminal.tell_taken(taken, self._workflow.dryrun)
        self._board.left = self._to_run()

    async def _replan_if_samples_are_few(self) -> None:
        """Such a run goes on without the direction, and without the conditions that need a vector."""
        workflow, unfinished = self._workflow, self._to_run()
        for job in self._ours(internals.all_jobs(workflow)):
            if job.plan.name != "samples" or job in unfinished or job.plan.run in self._call.without_direction:
                continue
            record = self._reuse.records(job.folder).get("samples")
            if record and shortage(record.notes["outcomes"], self._call.settings.min_group):
                self._call.without_direction.add(job.plan.run)
                blocked = internals.blocked_jobs(workflow)
                await internals.replan(workflow, [other for other in blocked if not self._loads_model(other)])

    def _interrupt(self, *_: object) -> None:
        self._is_interrupted = True
        jobs = psutil.Process().children(recursive=True)  # now, before a cluster's executor starts its own scancel
        threading.Thread(target=_stop, args=[jobs]).start()  # a signal's handler must not log
        raise KeyboardInterrupt

    def _loads_model(self, job: Any) -> bool:
        return bool((planned := self._planned(job)) and isinstance(planned.needs, Heavy))

    def _to_run(self) -> list[PlannedJob]:
        waiting = set(internals.jobs_to_run(self._workflow))
        return self._ours(job for job in internals.all_jobs(self._workflow) if job in waiting)

    def _ours(self, jobs: Iterable[Any]) -> list[PlannedJob]:
        return [planned for job in jobs if (planned := self._planned(job))]


def _stop(jobs: list[psutil.Process]) -> None:
    terminal.say("Interrupted. Finished jobs are kept: run the same command again to go on.", "interruption")
    for job in jobs:
        with suppress(psutil.Error):
            job.terminate()


def _set_aside_leftovers(folder: Path, jobs: list[PlannedJob]) -> None:
    own = [job.plan for job in jobs if job.folder == folder and job.plan.name not in SIDE_JOBS]
    done = [plan for plan in own if (r := read_record(folder, plan.name)) and r.fingerprint == plan.fingerprint]
    files, state = set_aside_leftovers(folder, {name: value for plan in done for name, value in plan.settings.items()})
    terminal.tell_kept(folder, state)
    terminal.tell_left_over(folder, files)
