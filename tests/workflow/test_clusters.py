"""The toy through a real one-node Slurm, with each profile."""

import os
import re
import subprocess

import pytest

from pushback.storage.records import read_record
from support import slurm
from support.checkout import Checkout, edit_memory, tables, wait_until

pytestmark = pytest.mark.slow
SLURM = ["--profile", "profiles/slurm", "--slurm-init-seconds-before-status-checks", "1"]
SLURM += ["--seconds-between-status-checks", "1"]
GENERIC = ["--profile", "profiles/cluster-generic", "--seconds-between-status-checks", "1"]


@pytest.fixture(scope="module")
def enter():
    if not slurm.can_start() and not os.environ.get("CI"):
        pytest.skip("needs root and Slurm's daemons")
    with slurm.one_node() as words:
        yield words


def jobs_of(checkout, fields):
    """As the scheduler recorded them."""
    listing = subprocess.check_output([*checkout.enter, "squeue", "-h", "-S", "i", "-t", "all", "-o", f"%Z|{fields}"])
    return [line.split("|")[1:] for line in listing.decode().splitlines() if line.startswith(f"{checkout.path}|")]


def test_slurm_gives_the_tables_of_a_local_run(enter, undisturbed, tmp_path):
    checkout = Checkout(tmp_path, enter=enter)
    assert "Report: results/tiny/report.html" in checkout.toy("seeds=1", flags=SLURM)
    assert tables(checkout.run) == undisturbed
    # The toy, samples, directions, sweep, patching and three cells; the rest ran on the submit host.
    assert jobs_of(checkout, "%T|%c|%m|%P") == [["COMPLETED", "1", "2000M", "cpu"]] * 8
    assert Checkout(tmp_path).would_run("seeds=1") == set()

    Checkout(tmp_path).toy("seeds=1", "n_questions=9", flags=["questions"])
    assert "from results/tiny/earlier/" in checkout.toy("seeds=1", flags=SLURM)
    assert tables(checkout.run) == undisturbed
    assert len(jobs_of(checkout, "%T")) == 8


def test_the_smoke_job_and_text_that_a_shell_would_change(enter, toy, tmp_path):
    checkout = Checkout(tmp_path, enter=enter)
    text = """It's "$HOME" `touch ran` $(touch ran) \\n {braces}\nand a new line"""
    settings = [f"model={toy.run / 'model'}", "run=tiny", f"system_prompt={text}"]
    output = checkout.snakemake("smoke", *SLURM, "--config", "tiny=true", *settings, offline=False)
    assert re.search(r"(?s)The smoke job passed.*GPUs: .*offline: True", output)
    assert read_record(checkout.run, "smoke").settings["system_prompt"] == text
    assert not (tmp_path / "ran").exists()


@pytest.mark.thorough
@pytest.mark.parametrize(("profile", "queue"), [(SLURM, "slurm_partition=gpu"), (GENERIC, "queue=gpu")])
def test_a_gpu_is_asked_for_and_a_missing_one_is_named(enter, toy, tmp_path, profile, queue):
    checkout = Checkout(tmp_path, results_from=toy, enter=enter)
    output = checkout.toy("device=cuda:99", flags=["smoke", *profile, "--default-resources", queue], fails=True)
    assert "Error: device=cuda:99, but torch sees" in output
    [[number, partition]] = jobs_of(checkout, "%i|%P")
    assert partition == "gpu"
    assert re.search(
        r"TresPer\w+=\S*gpu", subprocess.check_output([*enter, "scontrol", "show", "job", number]).decode()
    )


@pytest.mark.thorough
def test_a_fault_with_a_named_cause_is_retried_without_asking_for_more(enter, toy, tmp_path):
    checkout = Checkout(tmp_path, results_from=toy, enter=enter)
    output = checkout.toy("min_group=2", "seeds=1", flags=["directions", *GENERIC, "--retries", "1"], fails=True)
    assert "Error: Too few examples" in output
    assert jobs_of(checkout, "%T|%m")[1:] == [["FAILED", "2000M"]] * 2
    assert not (checkout.run / "directions.safetensors").exists()


@pytest.mark.thorough
def test_cluster_generic_retries_a_killed_job_with_more_memory(enter, toy, undisturbed, tmp_path):
    checkout = Checkout(tmp_path, results_from=toy, enter=enter)
    status = tmp_path / "profiles/cluster-generic/status.py"
    status.write_text(status.read_text().replace("LATENCY_SECONDS = 60", "LATENCY_SECONDS = 1"))
    # A forced job must not reuse it.
    edit_memory(checkout.run / "memory/replies/grid/ablate/seed-0.json", lambda text: f"remembered {text}")
    forced = "--forcerun", "results/tiny/replies/grid/ablate/seed-0.parquet"
    process = checkout.start("snakemake", *GENERIC, *forced, "--config", "tiny=true", "seeds=1")
    wait_until(lambda: list(tmp_path.glob(".snakemake/scripts/*job.py")))
    [[number]] = jobs_of(checkout, "%i")
    subprocess.run([*enter, "scancel", number], check=True)
    assert "Report: results/tiny/report.html" in process.communicate()[0]
    assert jobs_of(checkout, "%T|%m|%l") == [["CANCELLED", "2000M", "16:00"], ["COMPLETED", "4000M", "32:00"]]
    assert undisturbed.items() <= tables(checkout.run).items()
