"""What jobs ask for, and cluster-generic's scripts against stand-ins for the schedulers that do not run here."""

import json
import re
import subprocess
import sys

import pytest

from checkout import ROOT
from pushback.needs import Needs, tokens_of
from pushback.settings import Settings

PROFILE = ROOT / "profiles/cluster-generic"
JOB = {"rule": "cell", "threads": 4, "resources": {"mem_mb": 9000, "runtime": 125, "gpu": 1, "queue": "a b;c"}}


def call(script, argument, folder, **commands):
    for name, body in commands.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    command = [sys.executable, PROFILE / script, argument]
    return subprocess.check_output(command, cwd=folder, env={"PATH": str(folder)}, text=True).strip()


@pytest.mark.parametrize(
    ("commands", "answer", "words"),
    [
        (["qsub"], "71.server", {"walltime=2:05:00", "select=1:ncpus=4:mem=9000mb:ngpus=1"}),
        (["qsub", "qnodes"], "71.server", {"walltime=2:05:00,mem=9000mb", "nodes=1:ppn=4:gpus=1"}),
        (
            ["qsub", "qconf"],
            "Your job 71 (cell) has been submitted",
            {"smp", "4", "mem_free=2250M,h_rt=2:05:00", "gpu=1"},
        ),
        (["bsub"], "Job <71> is submitted to queue <q2>.", {"4", "rusage[mem=9000MB/host]", "125", "num=1"}),
    ],
    ids=["pbs", "torque", "sge", "lsf"],
)
def test_submitting(tmp_path, commands, answer, words):
    (tmp_path / "job.sh").write_text(f"#!/bin/sh\n# properties = {json.dumps(JOB)}\ntrue\n")
    body = f"""printf '%s\\n' "$@" > arguments; echo '{answer}'"""
    assert call("submit.py", "job.sh", tmp_path, **dict.fromkeys(commands, body)) == "71"
    assert {*words, "a b;c"} <= set((tmp_path / "arguments").read_text().splitlines())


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
    cpu, gpu = (Needs(8 * 10**9, settings) for settings in (Settings(), Settings(device="cuda", dtype="bfloat16")))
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
