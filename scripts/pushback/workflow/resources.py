"""The threads and resources of every job, in the form that Snakemake asks for. They follow from its stage's needs."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.utils import available_cpu_count

from pushback.paths import RESULTS
from pushback.storage.model import Model
from pushback.storage.records import read_record
from pushback.workflow import internals, machine
from pushback.workflow.call import Call, plain_errors
from pushback.workflow.needs import LIBRARIES_MB, MAX_MINUTES, VERY_SMALL, Estimate, Heavy, Light, tokens_of
from pushback.workflow.stage import Stage


class JobResources:
    """Snakemake fills the parameters of these methods by their names."""

    def __init__(self, call: Call) -> None:
        self._call, self._workflow = call, call.workflow
        self._workflow.register_resource("downloads", 1)
        if not call.may_submit and not call.is_submitted:
            self._keep_to_this_machine()

    def start(self) -> None:
        """With --jobs, only now is it known whether the jobs run here or on a cluster."""
        if self._workflow.local_exec:
            self._keep_to_this_machine()
        else:
            self._lift_core_limit()

    def by_name(self) -> dict[str, Callable[..., int] | int]:
        """Without `nodes`, Slurm may put a job's GPUs on different nodes."""
        return {
            "mem_mb": self.mem_mb,
            "runtime": self.runtime,
            "gpu": self.gpu,
            "nodes": 1,
            "torch_threads": self.torch_threads,
            "downloads": self.downloads,
        }

    def threads(self, wildcards: Any, input: Any, rulename: str) -> int:
        """The cores that the job books. They follow from the model and the machine, and never from which other jobs
        there are: in bfloat16, rounding depends on the number of threads, and a cell's table must not."""
        needs, estimate = self._stage(rulename).needs, self._estimate(input)
        if isinstance(needs, Light) or estimate.parameters < VERY_SMALL:
            return 1
        if self._is_for_a_cluster():
            self._lift_core_limit()
            return estimate.useful_threads
        cores, memory = self._workflow.cores, self._workflow.global_resources.get("mem_mb")
        side_by_side = max(1, memory.value // estimate.mem_mb) if memory and needs.is_one_of_many else 1
        wanted = min(cores, max(estimate.useful_threads, cores // side_by_side))
        return math.ceil(wanted / machine.threads_per_core(cores))

    def torch_threads(self, wildcards: Any, input: Any, threads: int, rulename: str) -> int:
        if isinstance(self._stage(rulename).needs, Light) or self._estimate(input).parameters < VERY_SMALL:
            return threads
        cores = self._workflow.cores
        return threads if self._is_for_a_cluster() else min(cores, threads * machine.threads_per_core(cores))

    def _is_for_a_cluster(self) -> bool:
        workflow = self._workflow
        return self._call.is_submitted or workflow.non_local_exec or (workflow.dryrun and self._call.may_submit)

    def mem_mb(self, wildcards: Any, input: Any, rulename: str, attempt: int) -> int:
        is_light = isinstance(self._stage(rulename).needs, Light)
        return self._growth(wildcards, rulename, attempt) * (LIBRARIES_MB if is_light else self._estimate(input).mem_mb)

    @plain_errors()
    def runtime(self, wildcards: Any, input: Any, threads: int, rulename: str, attempt: int) -> int:
        if isinstance(needs := self._stage(rulename).needs, Light):
            minutes = needs.minutes
        else:
            record = read_record(RESULTS / wildcards["run"], "questions")
            n_drawn, n_pool = (record.notes.get(name, 0) if record else 0 for name in ("drawn", "pool"))
            tokens = tokens_of(needs.work, self._call.settings, n_drawn, n_pool)
            minutes = self._estimate(input).minutes(tokens, threads)
        return min(self._growth(wildcards, rulename, attempt) * minutes, MAX_MINUTES)

    def gpu(self, wildcards: Any, input: Any, rulename: str) -> int:
        return self._estimate(input).gpus if isinstance(self._stage(rulename).needs, Heavy) else 0

    def downloads(self, wildcards: Any, rulename: str) -> int:
        return int(self._stage(rulename).needs.in_turn)

    def _stage(self, rulename: str) -> Stage:
        return self._workflow.get_rule(rulename).params.stage

    def _estimate(self, input: Any) -> Estimate:
        """The model's size is unknown until it is fetched. Snakemake asks again before it starts the job."""
        try:
            return Estimate(Model.read(Path(input.model)).parameters, self._call.settings)
        except OSError, ValueError, KeyError, TypeError, AttributeError:
            return Estimate(0, self._call.settings)

    def _growth(self, wildcards: Any, rulename: str, attempt: int) -> int:
        """Attempt n asks for n times the memory and time.

        That is unless the last attempt failed for another reason, which its log names. Asking for more would not help
        then, and could leave the job in the queue for ever with the reason unseen.
        """
        log = Path(self._stage(rulename).log.format_map(dict(wildcards.items())))
        said = log.read_text(encoding="utf-8") if attempt > 1 and log.exists() else ""
        return 1 if said.startswith("Error") and not said.startswith("Error: Out of memory") else attempt

    def _keep_to_this_machine(self) -> None:
        """A local run never takes more cores or memory than this process may use, whatever --cores says."""
        internals.set_cores(self._workflow, min(self._workflow.cores, machine.usable_cores()))
        if "mem_mb" not in self._workflow.global_resources:
            self._workflow.register_resource("mem_mb", machine.usable_memory() // 10**6)

    def _lift_core_limit(self) -> None:
        """The default profile says `cores: all`, which would hold a cluster's jobs to the submit host's cores."""
        if self._workflow.cores == available_cpu_count() and not self._call.is_submitted:
            internals.set_cores(self._workflow, sys.maxsize)
