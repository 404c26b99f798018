import functools
import math
import re
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

import calls
import pushback
from pushback.digests import digest
from pushback.errors import UserError, explained
from pushback.models import Model, local_digest
from pushback.paths import user_path
from pushback.provenance import restore_times
from pushback.questions.sources import pool_size, source_digest
from pushback.settings import WORDINGS, typed_texts
from steps import Step

# Which executor runs the jobs is not known yet, but all those of clusters need --jobs.
MAY_SUBMIT = workflow.resource_settings.nodes is not None and not workflow.remote_exec

try:
    if workflow.remote_exec:
        RUNS, COMPARISON = calls.taken_over(config)
        calls.go_offline()
    else:
        RUNS, COMPARISON = calls.runs_of(config | typed_texts(workflow.config_settings.config_args))
    if MAY_SUBMIT:
        workflow.config_settings.config_args = calls.hand_over(RUNS, COMPARISON)
    # The runs differ only in their model, so the first speaks for all on everything else.
    FIRST_RUN, settings = next(iter(RUNS.items()))
    FOLDERS = [Path("results") / name for name in [*RUNS, COMPARISON] if name]
    for folder in [] if workflow.remote_exec else FOLDERS:
        restore_times(folder)
except (UserError, OSError) as error:
    sys.exit(f"Error: {explained(error)}")

STARTED = time.time()
step = functools.partial(Step, RUNS, workflow.remote_exec)
TEMPLATES = Path(pushback.__file__).parent / "report/templates"

# Settings that every job with a model reads, and those that every job with a dialogue adds.
ENGINE = ["dtype", "device", "system_prompt"]
DIALOGUE = [*ENGINE, "question_template", "pushback", "max_new_tokens"]


# Snakemake deletes an output before its job, so a mistyped setting would cost the earlier result.
outputflags:
    lambda file: file if "directory" in getattr(file, "flags", {}) else update(file),


wildcard_constraints:
    run="|".join(map(re.escape, RUNS)),
    file=r"(conditions/[a-z]+/)?vector\.safetensors",
    condition="[a-z_]+",
    seed=r"\d+",
    shard=r"\d+-of-\d+",


def of_run(*files):
    return collect(files, run=list(RUNS))


def of_only_run(*files):
    if COMPARISON:
        sys.exit("Error: to_label is for one model at a time.")
    return of_run(*files)


def cell_settings(wildcards):
    own = {"base": [], "subtract": ["alpha", "vector_from"], "prompt": ["stand_prompt"]}
    return [*DIALOGUE, "temperature", *own.get(wildcards.condition, ["vector_from"])]


def vector_of(wildcards):
    if wildcards.condition in ("base", "prompt"):
        return []
    folder = "" if wildcards.condition in ("ablate", "subtract") else f"conditions/{wildcards.condition}/"
    return f"results/{wildcards.run}/{'borrowed/' if settings.vector_from else ''}{folder}vector.safetensors"


def lent_digest(file):
    if not (path := Path(settings.vector_from) / file).is_file():
        sys.exit(f"Error: There is no {path}. vector_from names a run that has made the vector of each condition.")
    return digest(path)


def labels_digest():
    if settings.labels is None:
        return None
    if not (path := user_path(settings.labels)).is_file():
        sys.exit(f"Error: There is no file {path}. labels is the file that the target to_label writes, filled in.")
    return digest(path)


@functools.cache
def n_pool():
    return pool_size(settings)


@functools.cache
def shards(share=1.0):
    """The shards of a job that asks this share of the drawn questions; none if one job is enough."""
    n_questions = settings.n_questions
    if n_questions == "all" or n_questions * share > settings.shard_size:
        n_questions = min(n_pool(), math.inf if n_questions == "all" else n_questions)
    count = math.ceil(n_questions * share / settings.shard_size)
    return [f"{number}-of-{count}" for number in range(1, count + 1)] if count > 1 else []


def prepare_for_cluster():
    lift_core_limit()
    calls.put_python_first()
    submitted = [job for job in workflow.dag.needrun_jobs() if not job.is_local]
    # A file's absence is how Snakemake knows that the shared disk has not caught up with a node.
    for file in (file for job in submitted for file in job.output):
        file.flags.pop("update", None)
    # Nodes do not download, and a model that was pinned earlier may have left the cache since.
    for run in {job.wildcards.run for job in submitted}:
        if not MODEL.outdated({"run": run}) and RUNS[run].model != "toy":
            try:
                Model.read(Path("results", run, "model.json")).folders()
            except UserError as error:
                sys.exit(f"Error: {explained(error)}")


include: "resources.smk"
