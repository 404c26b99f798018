"""Every use of Snakemake beyond its documented interface. pyproject.toml allows only the version of Snakemake on which
tests/workflow/test_internals.py has passed."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from snakemake.workflow import Workflow

# A rule's named files for some wildcards. Each name has a list, which may be empty.
Files = dict[str, list[str]]


def config_arguments(workflow: Workflow) -> list[str]:
    """The KEY=VALUE after --config, before Snakemake has read them as YAML. A cluster's jobs are given them again."""
    return list(workflow.config_settings.config_args)


def replace_config_arguments(workflow: Workflow, arguments: list[str]) -> None:
    workflow.config_settings.config_args = arguments


def set_cores(workflow: Workflow, cores: int) -> None:
    """As if --cores had said so."""
    workflow.register_resource("_cores", cores)


def keep_outputs_until_replaced(rule: Any) -> None:
    """Snakemake deletes an output before its job starts, so a job that failed would cost the earlier result. Its
    directive `outputflags` would set the same flag, but does not reach rules that are made by `use rule`."""
    for output in rule.output:
        if "directory" not in output.flags:
            output.set_flags({**output.flags, "update": True})


def make_no_backups(workflow: Workflow) -> None:
    """Snakemake copies such an output before its job, and after a failure copies it back in place. That would write
    into a file which earlier states share. Our jobs replace a file whole or not at all, so neither is needed."""
    workflow.persistence.backup_output = lambda path: None
    workflow.persistence.restore_output = Path.exists


def delete_before_its_job(output: Any) -> None:
    """Undoes `keep_outputs_until_replaced`, for an output of a job that is about to run."""
    output.flags.pop("update", None)


def jobs_to_run(workflow: Workflow) -> Iterator[Any]:
    return workflow.dag.needrun_jobs()


def is_forced(workflow: Workflow, rule: str, outputs: list[str]) -> bool:
    """Whether the command line asks for this job to run again, even if it is current."""
    asked = workflow.dag_settings
    forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    return asked.forceall or not set(map(Path, forced)).isdisjoint(map(Path, [rule, *outputs]))


def derive_rule(workflow: Workflow, template: str, name: str, **directives: Mapping[str, Any]) -> None:
    """`use rule TEMPLATE as NAME with: ...`, whose syntax allows no computed name."""
    changes = workflow.run(None)
    for directive, values in directives.items():
        changes = getattr(workflow, directive)(**values)(changes)
    workflow.userule([template], name_modifier=name)(changes)


def remove_rule(workflow: Workflow, name: str) -> None:
    del workflow._rules[name]


def declared_files(files: Any) -> Callable[[Mapping[str, str]], Files]:
    """For a rule's `input` or `output`, as it is declared so far. Input functions are called with the wildcards."""
    declared = dict(files.items())

    def filled(item: Any, wildcards: Any) -> list[str]:
        if isinstance(item, list):
            return [file for part in item for file in filled(part, wildcards)]
        if not callable(item):
            return [str(item.apply_wildcards(dict(wildcards.items())))]
        found = item(wildcards)
        return [found] if isinstance(found, str) else list(found)

    return lambda wildcards: {name: filled(item, wildcards) for name, item in declared.items()}


def extend_rule(rule: Any, log: str, **inputs: Any) -> None:
    """Adds to a rule that is already defined. `use rule` can only replace inputs, and cannot compute a log's name."""
    rule.log_modifier = rule.input_modifier = rule.workflow.modifier.path_modifier
    rule.set_log(log)
    rule.set_input(**inputs)


def all_jobs(workflow: Workflow) -> list[Any]:
    """Those that are current too, in the order of their rules."""
    places = {rule.name: place for place, rule in enumerate(workflow.rules)}
    return sorted(workflow.dag.jobs, key=lambda job: places[job.rule.name])


def ready_jobs(workflow: Workflow) -> list[Any]:
    """Those that wait for nothing but room."""
    return list(workflow.dag.ready_jobs)


def running_jobs(workflow: Workflow) -> list[Any]:
    return list(workflow.dag._running.copy())


def blocked_jobs(workflow: Workflow) -> list[Any]:
    """Those that wait for another job."""
    waiting = set(jobs_to_run(workflow)) - {*ready_jobs(workflow), *running_jobs(workflow)}
    return [job for job in all_jobs(workflow) if job in waiting]


def watch(
    workflow: Workflow, planned: Callable[[], Awaitable[None]], finished: Callable[[Any], Awaitable[None]]
) -> None:
    """`planned` is awaited once the jobs are known and the folder is locked, even in a dry run or with nothing to do.
    `finished` is awaited after each job that really ran, before any further job is started."""
    build = workflow._build_dag

    def build_and_watch() -> None:
        build()
        dag, postprocess, finish = workflow.dag, workflow.dag.postprocess, workflow.dag.finish

        async def postprocess_and_tell(*arguments: Any, check_initial: bool = False, **options: Any) -> None:
            await postprocess(*arguments, **options)
            if check_initial:
                await planned()
                dag._needrun -= dag._finished
                dag._len = len(dag._needrun)
                if workflow.dryrun:  # or its table would list the jobs that were counted as done
                    dag._finished.clear()

        async def finish_and_tell(job: Any, **options: Any) -> bool:
            has_new_jobs = await finish(job, **options)
            if not workflow.dryrun:
                await finished(job)
            return has_new_jobs

        dag.postprocess, dag.finish = postprocess_and_tell, finish_and_tell

    workflow._build_dag = build_and_watch  # type: ignore[method-assign]


async def count_as_done(workflow: Workflow, job: Any) -> None:
    """A ready job will not run, and those after it can."""
    dag = workflow.dag
    dag.register_running({job})
    await type(dag).finish(dag, job)


async def replan(workflow: Workflow, jobs: list[Any]) -> None:
    """Asks the input functions of these waiting jobs again, as Snakemake does after a checkpoint. Jobs that are then
    no longer needed are dropped."""
    dag = workflow.dag
    for job in jobs:
        await dag.replace_job(job, await job.updated(), recursive=False)
    dag.set_until_jobs()
    dag.delete_omitfrom_jobs()
    await dag.postprocess()


def deploys_software(workflow: Workflow) -> bool:
    """Whether jobs run in an environment of their own, as with --sdm conda."""
    return bool(workflow.deployment_settings.deployment_method)
