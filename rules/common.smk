import re
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

from pushback.conditions import CONDITIONS
from pushback.settings.judges import is_local_model
from pushback.workflow import sources
from pushback.workflow.call import Call
from pushback.workflow.condition_rules import add_steps, first_turns_for, vector_for
from pushback.workflow.execution import Execution
from pushback.workflow.needs import Heavy, Light
from pushback.workflow.resources import JobResources
from pushback.workflow.shards import shard_names
from pushback.workflow.stage import Stage, attach_stages

call = Call(workflow, config)
settings, of_each_run = call.settings, call.of_each_run
job_resources, execution = JobResources(call), Execution(call)
SAMPLE_SHARDS, CELL_SHARDS = shard_names(settings)
# A job that grades needs a model only if the judge is a local one.
JUDGE = "results/{run}/judge.json" if is_local_model(settings.judge) else []
GRADING = Heavy("judging") if JUDGE else Light(minutes=120, reads_only_inputs=True)
FETCHING = Light(minutes=240, in_turn=True, imports_torch=True)
TOY = lambda wildcards: f"results/{wildcards.run}/model" if call.runs[wildcards.run].model == "toy" else []


wildcard_constraints:
    run="|".join(map(re.escape, call.runs)),
    file=r"(conditions/\w+/)?vector\.safetensors",
    condition="|".join(CONDITIONS),
    seed=r"\d+",
    shard=r"\d+-of-\d+",


# What every rule with a job shares. Each adds its files and its Stage, from which attach_stages then gives it a log
# and an input that makes it rerun when it is stale.
rule stage:
    conda:
        "../envs/pushback.yaml"
    threads: job_resources.threads
    resources:
        **job_resources.by_name(),
    script:
        "../scripts/job.py"
