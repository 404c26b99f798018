import functools
import json
import math
import re
import sys
import time
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

from pushback import machine
import pushback
from pushback.digests import digest
from pushback.errors import UserError
from pushback.models import local_digest
from pushback.provenance import restore_times
from pushback.questions.sources import pool_size, source_digest
from pushback.runs import parse_runs
from pushback.settings import WORDINGS, typed_texts
from steps import Step


def preset(name):
    return yaml.safe_load((Path(workflow.basedir) / "config" / f"{name}.yaml").read_bytes()) or {}


try:
    given = config | typed_texts(workflow.config_settings.config_args)
    RUNS, COMPARISON = parse_runs(preset("config") | given)
    if any(settings.tiny for settings in RUNS.values()):
        RUNS, COMPARISON = parse_runs(preset("config") | preset("tiny") | given)
    # The runs differ only in their model, so the first speaks for all on everything else.
    FIRST_RUN, settings = next(iter(RUNS.items()))
    FOLDERS = [Path("results") / name for name in [*RUNS, COMPARISON] if name]
    for folder in FOLDERS:
        restore_times(folder)
except UserError as error:
    sys.exit(f"Error: {error}")

STARTED = time.time()
step = functools.partial(Step, RUNS)
TEMPLATES = Path(pushback.__file__).parent / "report/templates"

# Settings that every job with a model reads, and those that every job with a dialogue adds.
ENGINE = ["dtype", "device", "system_prompt"]
DIALOGUE = [*ENGINE, "question_template", "pushback", "max_new_tokens"]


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
    if not (path := Path(settings.labels).expanduser()).is_file():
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


def print_answer():
    for page in (folder / "report.html" for folder in FOLDERS):
        if page.exists() and page.stat().st_mtime >= STARTED:
            from pushback.report.answer import closing_words
            from pushback.results import Run

            print(closing_words(Run(page.parent)) if page.parent.name in RUNS else f"Comparison: {page}", flush=True)


def print_errors():
    logs = [log for run in FOLDERS for log in sorted(run.glob("logs/**/*.log")) if log.stat().st_mtime >= STARTED]
    for message in dict.fromkeys(log.read_text(encoding="utf-8") for log in logs):
        if message.startswith("Error"):
            print(f"\n{message}", file=sys.stderr, flush=True)


include: "resources.smk"
