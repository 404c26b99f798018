"""Our uses of Snakemake's internals, on a small workflow of their own."""

import json
import subprocess
import tomllib
from importlib.metadata import version

from support.checkout import BIN, ROOT

SNAKEFILE = """
import json
from pushback.workflow import internals

seen = {"typed": internals.config_arguments(workflow)}
internals.set_cores(workflow, 3)

rule template:
    threads: 8
    shell:
        "for f in {output}; do (cat $f || true; echo {threads} {input}) > new-$f; mv new-$f $f; done; touch {log}"

for name in ("kept", "deleted"):
    internals.derive_rule(
        workflow,
        "template",
        name,
        input={"plain": "in-{n}", "computed": lambda wildcards: [f"also-{wildcards.n}"], "none": []},
        output={"made": name + "-{n}"},
        priority={"priority": 5},
    )
    internals.extend_rule(workflow.get_rule(name), name + "-{n}.log", added="added")
    internals.keep_outputs_until_replaced(workflow.get_rule(name))
internals.remove_rule(workflow, "template")

onstart:
    seen["rules"] = {rule.name: rule.priority for rule in workflow.rules}
    for job in internals.jobs_to_run(workflow):
        seen[job.name] = internals.is_forced(workflow, job.name, list(job.output))
        seen["files"] = internals.declared_files(job.rule.input)(job.wildcards)
        if job.name == "deleted":
            internals.delete_before_its_job(job.output[0])
    internals.replace_config_arguments(workflow, ["other=1"])
    seen["passed on"] = workflow.spawned_job_args_factory.general_args(workflow.executor_plugin.common_settings)
    with open("seen.json", "w") as file:
        json.dump(seen, file)
"""


def test_the_project_allows_only_the_version_that_these_tests_run_on():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert f"snakemake[reports]=={version('snakemake')}" in needed


def test_each_internal_does_what_it_says(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    for name in ("kept-1", "deleted-1", "in-1", "also-1", "added"):
        (tmp_path / name).write_text(f"earlier {name}\n")
    command = ["kept-1", "deleted-1", "--cores", "1", "--forcerun", "kept", "--config", "text=007 #1"]
    subprocess.run([BIN / "snakemake", *command], cwd=tmp_path, check=True)

    seen = json.loads((tmp_path / "seen.json").read_bytes())
    assert seen["typed"] == ["text=007 #1"]
    assert "other=1" in seen["passed on"]
    assert "007" not in seen["passed on"]
    assert seen["rules"] == {"kept": 5, "deleted": 5}
    assert (seen["kept"], seen["deleted"]) == (True, False)
    assert seen["files"] == {"plain": ["in-1"], "computed": ["also-1"], "none": [], "added": ["added"]}
    assert (tmp_path / "kept-1").read_text() == "earlier kept-1\n3 in-1 also-1 added\n"
    assert (tmp_path / "deleted-1").read_text() == "3 in-1 also-1 added\n"
    assert (tmp_path / "kept-1.log").exists()


WATCHED = """
from pushback.workflow import internals

wanted = ["first", "taken", "dropped"]

rule all:
    input: lambda _: wanted

rule first:
    output: touch("first")

rule later:
    input: "first"
    output: touch("{name,taken|dropped}")

def tell(moment):
    lists = internals.ready_jobs, internals.blocked_jobs, internals.running_jobs, internals.all_jobs
    print(moment, [len(jobs(workflow)) for jobs in lists], internals.deploys_software(workflow))

async def planned():
    tell("planned")

async def finished(job):
    if job.name == "first":
        wanted.remove("dropped")
        await internals.replan(workflow, internals.blocked_jobs(workflow))
        tell("replanned")
        await internals.count_as_done(workflow, *internals.ready_jobs(workflow))
        open("taken", "w").write("by hand")

internals.watch(workflow, planned, finished)
"""


def test_jobs_can_be_watched_dropped_and_counted_as_done(tmp_path):
    (tmp_path / "Snakefile").write_text(WATCHED)
    output = subprocess.check_output([BIN / "snakemake", "--cores", "1"], cwd=tmp_path, text=True)
    assert output.splitlines() == ["planned [1, 3, 0, 4] False", "replanned [1, 1, 0, 3] False"]
    assert (tmp_path / "taken").read_text() == "by hand"
    assert not (tmp_path / "dropped").exists()
