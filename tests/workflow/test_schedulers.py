"""What jobs ask for, and cluster-generic's scripts against stand-ins for the schedulers that do not run here."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from pushback.settings import Settings
from pushback.workflow.needs import Estimate, tokens_of
from support.checkout import ROOT

PROFILE = ROOT / "profiles/cluster-generic"
SCHEDULERS = runpy.run_path(str(PROFILE / "schedulers.py"))["SCHEDULERS"]
# The commands that a site of each kind has, and how it answers a submission.
SITES = {
    "slurm": (["sbatch"], "71;cluster"),
    "lsf": (["bsub"], "Job <71> is submitted to queue <q2>."),
    "sge": (["qsub", "qconf"], "Your job 71 (cell) has been submitted"),
    "torque": (["qsub", "qnodes"], "71.server"),
    "pbs": (["qsub"], "71.server"),
}


def call(script, argument, folder, **commands):
    for name, body in commands.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    command = [sys.executable, PROFILE / script, argument]
    return subprocess.check_output(command, cwd=folder, env={"PATH": str(folder)}, text=True).strip()


def submitted(folder, site, threads=4, **resources):
    """The words that the site's command was given. It must also be given the script, and its answer be understood."""
    (folder := folder / site).mkdir(exist_ok=True)
    job = {"rule": "cell", "threads": threads, "resources": {"mem_mb": 9000, "runtime": 125, "gpu": 0} | resources}
    (folder / "job.sh").write_text(script := f"#!/bin/sh\n# properties = {json.dumps(job)}\ntrue\n")
    commands, answer = SITES[site]
    body = f"""printf '%s\\n' "$@" > words; {shutil.which("cat")} > received; echo '{answer}'"""
    assert call("submit.py", "job.sh", folder, **dict.fromkeys(commands, body)) == "71"
    assert (folder / "received").read_text() == script
    return [word for word in (folder / "words").read_text().splitlines() if not word.endswith(".log")]


@pytest.mark.parametrize("site", SCHEDULERS)
def test_each_resource_reaches_the_scheduler(tmp_path, site):
    plain = submitted(tmp_path, site)

    def new_numbers(**changes):
        added = set(submitted(tmp_path, site, **changes)) - set(plain)
        return set(re.findall(r"\d+(?::\d\d:\d\d)?", " ".join(added)))

    assert "7" in new_numbers(threads=7)
    assert "3" in new_numbers(gpu=3)
    assert {"12000", "3000"} & new_numbers(mem_mb=12000)  # in all, or for each thread
    assert {"1501", "25:01:00"} & new_numbers(runtime=1501)
    assert not re.search(r"gpu|[{}]", " ".join(plain))


@pytest.mark.parametrize("site", SCHEDULERS)
def test_a_queue_and_an_account_stay_one_word_each(tmp_path, site):
    assert {"a b;c", "$(lab)"} <= set(submitted(tmp_path, site, queue="a b;c", account="$(lab)"))


def test_sites_that_share_a_command_are_told_apart(tmp_path):
    assert len({tuple(submitted(tmp_path, site)) for site in ("sge", "torque", "pbs")}) == 3


@pytest.mark.parametrize(
    ("listing", "files", "status"),
    [
        ("echo '71.server cell R'", {"71.gone": "0"}, "running"),
        ("exit 1", {"71.gone": "0"}, "running"),
        ("echo '710.server cell R'", {}, "running"),
        ("echo '710.server cell R'", {"71.gone": "0"}, "failed"),
        ("true", {"71.exit": "0\n"}, "success"),
        ("true", {"71.exit": "1\n"}, "failed"),
    ],
    ids=["queued", "no answer", "just left", "killed", "finished", "failed"],
)
def test_status(tmp_path, listing, files, status):
    (folder := tmp_path / ".snakemake/cluster").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(content)
    assert call("status.py", "71", tmp_path, qsub="", qstat=listing) == status


def test_needs_grow_with_the_model_and_the_work():
    cpu, gpu = (Estimate(8 * 10**9, settings) for settings in (Settings(), Settings(device="cuda", dtype="bfloat16")))
    assert (cpu.gpus, gpu.gpus) == (0, 1)
    assert cpu.mem_mb > 32_000 > gpu.mem_mb > 16_000
    few, many = (tokens_of("cell", Settings(), n, n) for n in (100, 1000))
    assert cpu.minutes(many, 16) > cpu.minutes(few, 16) > gpu.minutes(few, 2)


def test_every_job_states_its_resources_whatever_the_submit_hosts_cores(copied):
    pinned = copied.run / "model.json"
    pinned.write_text(json.dumps(json.loads(pinned.read_bytes()) | {"parameters": 8 * 10**9}))
    study = ["figures", "smoke", "-n", "--profile", "profiles/slurm", "--configfile", "config/study.yaml"]
    jobs = [job for job in re.split(r"\n(?:local)?rule ", copied.toy(flags=study)) if "\n    log: " in job]
    assert len(jobs) > 30
    assert all(re.search(rf"resources: .*\b{name}=\d", job) for job in jobs for name in ("mem_mb", "runtime", "gpu"))
    assert all("threads: 16" in job for job in jobs if job.startswith("run_cell"))
