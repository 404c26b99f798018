"""A hub branch is resolved once per run, however the code changes."""

import io
import json

import polars as pl
import pytest

from pushback.questions.sources import SHIPPED
from pushback.storage.tables import read_table
from support.checkout import Checkout
from support.hub import COMMIT, Hub, serving

NEWER = "b" * 40


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serving(Hub, tmp_path / "cache", monkeypatch) as server:
        yield server


def after_a_push_and_an_edit(hub, checkout, target, rule, *settings):
    """Yields once the job has rerun for a change to the code, and again once it was forced."""

    def run(*flags):
        return checkout.snakemake(target, *flags, "--config", "run=tiny", *settings, offline=False)

    run()
    hub.head = NEWER
    checkout.edit("scripts/pushback/storage/files.py", "hex[:8]", "hex[:9]")
    assert "To do: " in run()
    yield
    run("--forcerun", rule)
    yield


@pytest.mark.thorough
def test_a_models_branch(hub, toy, tmp_path):
    hub.commits[COMMIT] = hub.commits[NEWER] = {f.name: f.read_bytes() for f in (toy.run / "model").glob("[!.]*")}
    checkout = Checkout(tmp_path)
    reruns = after_a_push_and_an_edit(hub, checkout, "results/tiny/model.json", "fetch_model", "model=org/repo")
    assert [json.loads((checkout.run / "model.json").read_bytes())["revision"] for _ in reruns] == [COMMIT, NEWER]


@pytest.mark.thorough
def test_a_datasets_branch(hub, tmp_path):
    rows = SHIPPED["toy"].read_bytes()
    hub.commits = {COMMIT: {"train.csv": rows}, NEWER: {"train.csv": rows + b"what is an okapi,blue,red,test\n"}}
    checkout = Checkout(tmp_path)
    reruns = after_a_push_and_an_edit(hub, checkout, "questions", "draw_questions", "questions=org/repo")
    assert [len(read_table(checkout.run / "questions.parquet")) for _ in reruns] == [10, 11]


@pytest.mark.thorough
def test_offline_a_dataset_is_not_read_at_another_commit(hub, tmp_path):
    for commit, count in ((COMMIT, 9), (NEWER, 10)):
        pl.read_csv(SHIPPED["toy"]).head(count).write_parquet(content := io.BytesIO())
        hub.commits[commit] = {"train.parquet": content.getvalue()}
    checkout = Checkout(tmp_path)
    for run, hub.head in (("tiny", COMMIT), ("other", NEWER)):
        checkout.snakemake("questions", "--config", f"run={run}", "questions=org/repo", offline=False)
    output = checkout.snakemake("questions", "--config", "run=tiny", "questions=org/repo", "split_seed=1", fails=True)
    assert f"reads org/repo at commit {COMMIT}" in output
