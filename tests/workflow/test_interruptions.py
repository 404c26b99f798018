"""Killed processes and a full disk."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from pushback.errors import UserError
from pushback.storage.calls import LastCall
from pushback.storage.earlier import states_of
from pushback.storage.records import read_records
from pushback.workflow.terminal import check_room
from support.checkout import Checkout, tables, wait_until

pytestmark = pytest.mark.slow
COMMAND = ("--config", "tiny=true", "seeds=1")
N_JOBS = 16
VICTIMS = ("group", "job", "snakemake")


def pytest_generate_tests(metafunc):
    if "trial" in metafunc.fixturenames:
        metafunc.parametrize("trial", range(metafunc.config.getoption("kills")))


def kill_a_job(process):
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "python" in child.name() and ".snakemake/scripts" in " ".join(child.cmdline()):
                child.kill()
                return True
    return False


def test_the_same_command_finishes_a_killed_run(undisturbed, tmp_path, trial):
    """The moment is counted from a job's end, so that it falls inside the run on any machine."""
    checkout, chance, victim = Checkout(tmp_path), random.Random(trial), VICTIMS[trial % 3]
    process, n_finished = checkout.start("snakemake", *COMMAND), chance.randrange(N_JOBS - 1)
    wait_until(lambda: len(read_records(checkout.run)) >= n_finished)
    finished, moment = read_records(checkout.run), time.monotonic() + chance.uniform(0, 4)
    wait_until(lambda: time.monotonic() > moment or len(read_records(checkout.run)) > len(finished))
    if victim == "job":
        wait_until(lambda: kill_a_job(process))
    else:
        (os.killpg if victim == "group" else os.kill)(process.pid, signal.SIGKILL)
        finished = read_records(checkout.run)
    assert process.wait() != 0
    tables(checkout.run)  # each is whole

    again = checkout.start("snakemake", *COMMAND)
    output, _ = again.communicate()
    if again.returncode:
        assert "--unlock" in output
        assert victim != "job"
        checkout.snakemake("--unlock", *COMMAND)
        checkout.snakemake(*COMMAND)
    process.communicate()
    assert tables(checkout.run) == undisturbed
    assert (checkout.run / "report.html").exists()
    assert {name: read_records(checkout.run)[name] for name in finished} == finished


def test_a_job_that_is_killed_is_named(copied):
    process, log = copied.start("snakemake", *COMMAND, "alpha=2"), copied.run / "logs/replies/grid/subtract/seed-0.log"
    wait_until(lambda: not log.exists())
    wait_until(log.exists)
    assert kill_a_job(process)
    assert "seed-0.log was stopped from outside" in process.communicate()[0]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to mount a small disk")
def test_a_full_disk_leaves_no_half_written_file(toy, undisturbed, copied, tmp_path_factory):
    size = sum(-(-file.stat().st_size // 4096) * 4096 for file in toy.run.rglob("*") if file.is_file())
    left = tmp_path_factory.mktemp("left")
    # Room for the new summary, but not for a second report.
    script = f"""mount -t tmpfs -o size={size + 2**19} small results; cp -r {toy.run} results
        "$@"; status=$?; cp -r results/tiny/. {left}; exit $status"""
    if subprocess.call(["unshare", "--mount", "true"]):
        pytest.skip("cannot mount here")
    copied.enter = ["unshare", "--mount", "sh", "-c", script, "sh"]
    output = copied.snakemake(*COMMAND, fails=True)
    assert "Error: The disk is full" in output
    assert "Traceback" not in output
    assert (states_of(left)[0] / "report.html").read_bytes() == (toy.run / "report.html").read_bytes()
    assert tables(left)["summary.csv"] == undisturbed["summary.csv"]
    assert not list(left.rglob("*.draft"))


def test_ctrl_c_prints_no_traceback_and_leaves_no_process(copied):
    process, log = copied.start("snakemake", *COMMAND, "pushback=No, {wrong}."), copied.run / "logs/toy.log"
    wait_until(lambda: log.exists() and log.read_text().startswith("Started"))
    started = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate()  # which ends only once every process has closed the terminal
    assert "Interrupted. Finished jobs are kept" in output
    assert not re.search("Traceback|Error", output)
    assert not [child for child in started if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]
    assert LastCall.read(copied.run).state == "interrupted"
    assert copied.would_run() == set()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_no_process_outlives_a_snakemake_that_is_killed(tmp_path, how):
    checkout = Checkout(tmp_path)
    checkout.edit(
        "scripts/pushback/stages/questions.py", "    n_drawn =", "    __import__('time').sleep(600)\n    n_drawn ="
    )
    process, log = checkout.start("snakemake", *COMMAND), checkout.run / "logs/questions.log"
    wait_until(log.exists)
    started = psutil.Process(process.pid).children(recursive=True)
    assert len(started) >= 2  # the job and the server
    process.send_signal(how)
    process.communicate(timeout=60)  # which ends only once every process has closed the terminal
    wait_until(
        lambda: not [child for child in started if child.is_running() and child.status() != psutil.STATUS_ZOMBIE], 10
    )


def test_no_room_for_snakemakes_own_files_is_said_first(monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=2**19))
    check_room()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=2**10))
    with pytest.raises(UserError, match="The disk is full"):
        check_room()
