"""What the submit host and a cluster's jobs have to agree on: the settings, the shared disk and the model cache."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pushback.models.folders import folders_of
from pushback.settings import Settings
from pushback.settings.runs import Runs
from pushback.storage.digests import digest_value
from pushback.storage.files import write_whole
from pushback.storage.memory import memory_file
from pushback.storage.model import Model
from pushback.storage.records import PILOT
from pushback.workflow import internals

HANDED_OVER = Path(".snakemake/settings")


def hand_over(runs: Mapping[str, Settings], comparison: str | None) -> list[str]:
    """Saves the settings to a file, and returns the --config arguments with which jobs find it.

    Snakemake would pass the user's own arguments through a shell, which expands `$` and backticks in a wording. Each
    job would also read the config files again, which may have been edited since.
    """
    content = [{name: settings.model_dump(mode="json") for name, settings in runs.items()}, comparison]
    path = HANDED_OVER / f"{digest_value(content)}.json"
    HANDED_OVER.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(content))
    return [f"handed_over={path}"]


def take_over(config: Mapping[str, Any]) -> Runs:
    """In a cluster's job: the settings that were handed over. It also goes offline, because behind a firewall it
    would wait for the hub until its time ran out."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    runs, comparison = json.loads(Path(config["handed_over"]).read_bytes())
    return {name: Settings.model_validate(values) for name, values in runs.items()}, comparison


def prepare(jobs: Sequence[Any]) -> None:
    """On the submit host, before the first of these jobs starts."""
    # cluster-generic's scripts run with the first python3 on PATH, and the host's own may be too old.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    submitted = [job for job in jobs if not job.is_local and job.params.get("stage")]
    # Snakemake waits for the shared disk only while an output is missing, so the earlier file must not be there.
    for output in (output for job in submitted for output in job.output):
        internals.delete_before_its_job(output)
    # A submitted job is not told that it was forced, and would reuse its replies.
    for plan in (job.params.stage for job in submitted if job.params.stage["is_forced"]):
        for name in (plan["name"], PILOT):
            memory_file(Path("results", plan["run"]), name).unlink(missing_ok=True)
    # Nodes do not download, and a model that was pinned in an earlier call may have left the cache since.
    to_be_made = {str(output) for job in jobs for output in job.output}
    for file in {str(job.input.get("model", "")) for job in submitted} - to_be_made - {""}:
        folders_of(Model.read(Path(file)))
