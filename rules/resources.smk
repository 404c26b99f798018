from snakemake.utils import available_cpu_count

from pushback import machine
from pushback.needs import MAX_MINUTES, VERY_SMALL, Needs, tokens_of
from pushback.provenance import read_record

# One at a time, questions first, so that a faulty question file is reported before a long download.
workflow.register_resource("downloads", 1)


def keep_to_this_machine():
    """A local run never takes more cores or memory than this process may use, whatever --cores says."""
    workflow.register_resource("_cores", min(workflow.cores, machine.usable_cores()))
    if "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", machine.usable_memory() // 10**6)


def lift_core_limit():
    """The default profile's `cores: all` would hold a cluster's jobs to the submit host's cores."""
    if workflow.cores == available_cpu_count() and not workflow.remote_exec:
        workflow.register_resource("_cores", sys.maxsize)


if not MAY_SUBMIT and not workflow.remote_exec:
    keep_to_this_machine()


def on_cluster():
    return workflow.remote_exec or workflow.non_local_exec or (workflow.dryrun and MAY_SUBMIT)


def needs(input):
    """Unknown until the model is fetched; Snakemake asks again before it starts the job."""
    try:
        return Needs(Model.read(Path(input.model)).parameters, settings)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Needs(0, settings)


def shared_threads(n_jobs):
    """Jobs on few threads each waste least, so as many run side by side as the memory allows."""

    def threads(wildcards, input):
        if on_cluster():
            lift_core_limit()
            return needs(input).cluster_threads
        memory = workflow.global_resources.get("mem_mb")
        fit = memory.value // needs(input).mem_mb if memory else 1
        return max(1, workflow.cores // max(1, min(n_jobs, fit, workflow.resource_settings.nodes or n_jobs)))

    return threads


def whole_threads(wildcards, input):
    """For the stages that others wait for."""
    return 1 if needs(input).parameters < VERY_SMALL else shared_threads(1)(wildcards, input)


def growth(rulename, wildcards, attempt):
    """Each new attempt gets the first one's memory and time again, unless the last one named another cause. Asking
    for more could then leave it in the queue for ever, with that cause unseen."""
    log = Path(workflow.get_rule(rulename).log[0].apply_wildcards(dict(wildcards.items())))
    said = log.read_text(encoding="utf-8") if attempt > 1 and log.exists() else ""
    return 1 if said.startswith("Error") and not said.startswith("Error: Out of memory") else attempt


def model_resources(stage):

    def mem_mb(wildcards, input, rulename, attempt):
        return growth(rulename, wildcards, attempt) * needs(input).mem_mb

    def runtime(wildcards, input, threads, rulename, attempt):
        record = read_record(Path("results") / wildcards.run, "questions")
        sizes = [record.notes.get(name, 0) if record else 0 for name in ("drawn", "pool")]
        minutes = needs(input).minutes(tokens_of(stage, settings, *sizes), threads)
        return min(growth(rulename, wildcards, attempt) * minutes, MAX_MINUTES)

    return {"mem_mb": mem_mb, "runtime": runtime, "gpu": lambda wildcards, input: needs(input).gpus}


def light_resources(minutes=10):
    """For a job that loads no model."""
    return {
        "mem_mb": lambda wildcards, attempt: attempt * 2000,
        "runtime": lambda wildcards, attempt: attempt * minutes,
        "gpu": 0,
    }
