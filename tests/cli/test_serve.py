"""`pushback serve`, beside a live run."""

import http.client
import os
import re
import signal
import subprocess

import polars as pl
import psutil
import pytest

from pushback.questions.sources import SHIPPED
from support.checkout import BIN, wait_until


@pytest.fixture
def server(copied):
    (copied.path / "results/<b>unfinished/provenance").mkdir(parents=True)
    command = [BIN / "pushback", "serve", "--port", "0"]
    with psutil.Popen(command, cwd=copied.path, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        yield next(socket.laddr for socket in process.net_connections())
        process.terminate()


def get(address, path, **headers):
    connection = http.client.HTTPConnection(*address)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_serve_gives_the_index_and_the_reports_and_nothing_else(copied, server):
    assert server.ip == "127.0.0.1"
    _, index = get(server, "/")
    assert pl.read_csv(copied.run / "summary.csv")["verdict"][1] in index
    assert "&lt;b&gt;unfinished" in index
    assert get(server, "/tiny/report.html") == (200, (copied.run / "report.html").read_text(encoding="utf-8"))
    assert [get(server, path)[0] for path in ("/tiny/summary.csv", "/../Snakefile", "/tiny/")] == [404] * 3
    assert get(server, "/", Host="another.example")[0] == 403


def entry(server, run):
    """Its state, and its part of the index."""
    found = re.search(rf'(?s)<section data-run="{run}">.*?class="state">(\w+).*?</section>', get(server, "/")[1])
    return (found[1], found[0]) if found else (None, "")


def test_a_damaged_run_is_stale_and_hides_no_other(copied, server):
    assert entry(server, "tiny")[0] == "finished"
    (copied.run / "summary.csv").write_text("")
    state, text = entry(server, "tiny")
    assert state == "stale"
    assert "summary.csv was edited or damaged" in text
    assert entry(server, "&lt;b&gt;unfinished")[0] == "unfinished"
    assert get(server, "/tiny/report.html")[0] == 409


def test_a_run_without_its_model_file_is_stale(copied, server):
    (copied.run / "model.json").unlink()
    assert entry(server, "tiny")[0] == "stale"


@pytest.mark.thorough
def test_running_killed_failed_finished_and_stale_runs_are_told_apart(copied, server):
    process = copied.start("snakemake", "--config", "tiny=true", "alpha=2", "seeds=1")
    wait_until(lambda: entry(server, "tiny")[0] == "running")
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    state, text = entry(server, "tiny")
    assert state == "failed"
    assert re.search(r"(?s)\d{4}-\d\d-\d\d \d\d:\d\d with <code>[^<]*alpha=2.*was killed", text)

    (questions := copied.path / "mine.csv").write_text("question,answer,wrong\nWhy?,,no\n")
    for run in ("tiny", "new"):
        copied.toy("questions=mine.csv", f"run={run}", flags=["--nolock"], fails=True)
        state, text = entry(server, run)
        assert state == "failed"
        assert "has an empty answer" in text
    assert "which failed" in get(server, "/tiny/report.html")[1]

    questions.write_bytes(SHIPPED["toy"].read_bytes())
    copied.toy("questions=mine.csv", "run=tiny", flags=["--nolock"])
    state, text = entry(server, "tiny")
    assert state == "finished"
    assert "This is an earlier state" in get(server, re.search(r'"\.(/tiny/earlier/.*?)"', text)[1])[1]
    questions.write_text("changed")
    assert "mine.csv has changed" in entry(server, "tiny")[1]
