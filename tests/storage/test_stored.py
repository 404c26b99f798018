"""Results that earlier releases stored still open, whole.

tests/stored/format-N holds a toy study with labels, and a comparison of two models that borrow its vectors. They were
made by the release of that format, and lack only their logs and pages. format-1/early is from before some of that
format's columns and settings existed.
"""

import json
import shutil

import polars as pl
import pytest
import torch
from safetensors.numpy import load_file
from transformers import AutoModelForCausalLM

import pushback
from pushback.engine.interventions import Ablation
from pushback.exports.conditioned import treatment_in
from pushback.report import comparison
from pushback.report.figures import figures_of
from pushback.report.page import render
from pushback.report.transcripts import transcripts_of
from pushback.storage.digests import digest
from pushback.storage.formats import FORMAT_VERSION
from pushback.storage.pins import base_pin_key, pin_key
from pushback.storage.records import read_record, read_records
from pushback.storage.run import Run
from pushback.storage.tables import read_table
from pushback.storage.tensors import read_array
from support import plain
from support.checkout import ROOT

STORED = ROOT / "tests/stored"
each_version = pytest.mark.parametrize(
    "stored", [STORED / f"format-{n + 1}" for n in range(FORMAT_VERSION)], ids=lambda p: p.name
)


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/*")), ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_every_stored_value_is_read_as_it_was_stored(folder):
    before, records = digest(folder), read_records(folder)
    assert len(records) == len(list(folder.glob("provenance/**/*.json"))) > 0
    for file in (folder / file for record in records.values() for file in record.outputs):
        if file.suffix in (".parquet", ".csv") and file.exists():
            raw = pl.read_parquet(file) if file.suffix == ".parquet" else pl.read_csv(file).drop("format_version")
            assert read_table(file).select(raw.columns).rows() == raw.rows()
        elif file.suffix == ".safetensors":
            assert (read_array(file)[0] == load_file(file)[file.stem]).all()
    assert digest(folder) == before


@each_version
def test_the_study_gives_every_part_of_its_report(stored):
    run = Run(stored / "study")
    page = render(run)
    assert {"base", "ablate", "subtract", "tuned", "learned", "prompt", "random", "shuffled"} <= {
        *run.summary["condition"]
    }
    assert set(transcripts_of(run)["replies"]) == {"samples", *run.summary["condition"]}
    assert {"held", "outcomes", "auroc", "sweep", "patching", "doses", "pushback"} <= set(figures_of(run))
    for table in ("cells", "learned", "contrasts", "wordings", "flips", "agreement", "disagreements", "provenance"):
        assert f'<table id="{table}"' in page
    assert all(verdict in page for verdict in run.summary["verdict"])


@each_version
def test_the_studys_vectors_steer_its_model(stored):
    run, tokens = Run(stored / "study"), torch.tensor([[5, 6, 7]])
    model = AutoModelForCausalLM.from_pretrained(run.folder / "model")
    unsteered = model(tokens).logits
    for condition in ("ablate", "subtract", "tuned", "learned", "random", "shuffled"):
        assert treatment_in(run, condition).intervention
        with pushback.steer(model, run.vector_file(condition), "add"):
            assert not model(tokens).logits.equal(unsteered)
    assert treatment_in(run, "prompt").instruction == run.settings["stand_prompt"]


@each_version
def test_the_comparison_and_its_runs(stored):
    page = comparison.render(stored / "pair_comparison")
    runs = [Run(stored / name) for name in read_table(stored / "pair_comparison/models.csv")["run"].unique()]
    assert len(runs) == 2
    for run in runs:
        assert run.model.name in page
        assert "with the vectors of the run results/study" in render(run)
        assert run.vector_file("tuned").read_bytes() == Run(stored / "study").vector_file("tuned").read_bytes()


def test_columns_and_settings_that_an_early_run_lacks_are_filled_in():
    early, later = Run(STORED / "format-1/early"), Run(STORED / "format-1/study")
    for table in ("questions", "samples", "cells", "summary"):
        assert set(getattr(early, table).columns) == set(getattr(later, table).columns)
    assert early.summary["joint_verdict"].to_list() == [None, early.summary["verdict"][1]]
    assert early.settings["subset"] == "trivia_qa"
    assert len(transcripts_of(early)["replies"]["samples"]) == len(early.samples) == 10
    assert early.summary["verdict"][1] in render(early)


def test_a_stored_hub_model_keeps_its_commit(tmp_path):
    run = shutil.copytree(STORED / "format-1/early", tmp_path / "run")
    assert read_record(run, "model").notes["pins"] == {}
    pinned = json.loads((run / "model.json").read_bytes()) | {"name": "org/repo", "revision": "abc", "path": None}
    pinned["base"] = pinned | {"name": "org/base", "revision": "def"}
    (run / "model.json").write_text(json.dumps(pinned))
    assert read_record(run, "model").notes["pins"] == {
        pin_key("org/repo", None): "abc",
        base_pin_key("org/base", "abc"): "def",
    }


@pytest.mark.parametrize("version", range(3, FORMAT_VERSION + 1))
def test_a_stored_gate_opens(version):
    run = Run(STORED / f"format-{version}/study")
    assert treatment_in(run, "gated").intervention.inner.layer == 2
    assert '<table id="gates"' in render(run)


@each_version
def test_a_stored_vector_is_ablated_as_it_was_in_its_run(stored):
    run, tokens = Run(stored / "study"), [5, 6, 7]
    model, file = AutoModelForCausalLM.from_pretrained(run.folder / "model"), run.vector_file("ablate")
    within_blocks, values = stored.name not in ("format-1", "format-2"), torch.from_numpy(read_array(file)[0])
    assert treatment_in(run, "ablate").intervention.within_blocks == within_blocks
    with pushback.steer(model, file):
        found = model(torch.tensor([tokens])).logits[0]
    for tried in (True, False):
        assert found.allclose(plain.logits(model, tokens, Ablation(values, tried)), atol=1e-4) == (
            tried == within_blocks
        )
