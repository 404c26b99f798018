"""The Python API."""

import shutil

import polars as pl
import pytest
import torch
from transformers import AutoModelForCausalLM

import pushback
from pushback.engine.interventions import Ablation, Addition
from pushback.storage.tables import write_table
from pushback.storage.tensors import read_array, write_array
from support import plain
from support.small_models import small_model


@pytest.fixture
def model(toy):
    return AutoModelForCausalLM.from_pretrained(toy.run / "model")


def stored(folder, size=32, **metadata):
    made_for = {"model": "org/chat", "revision": "abc", "layer": 1} | metadata
    write_array(torch.linspace(-3, 3, size).numpy(), folder / "vector.safetensors", **made_for)
    return folder / "vector.safetensors"


@pytest.mark.parametrize(("how", "alpha", "scale"), [("ablate", 1, 1), ("subtract", 3, -3), ("add", 2, 2)])
def test_steer_acts_inside_its_block_only(toy, model, how, alpha, scale):
    vector, metadata = read_array(toy.run / "vector.safetensors")
    same = (
        Ablation(torch.from_numpy(vector))
        if how == "ablate"
        else Addition(torch.from_numpy(vector), int(metadata["layer"]), scale)
    )
    before = plain.logits(model, [5, 6, 7])
    with pushback.steer(model, str(toy.run / "vector.safetensors"), how, alpha=alpha):
        steered = plain.logits(model, [5, 6, 7])
    torch.testing.assert_close(steered, plain.logits(model, [5, 6, 7], same))
    assert not steered.equal(before)
    assert plain.logits(model, [5, 6, 7]).equal(before)


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma3_text"])
def test_generate_is_steered(tmp_path, family):
    model, added = small_model(family), Addition(torch.linspace(-3, 3, 32), 1, 9)
    with pushback.steer(model, stored(tmp_path), "add", alpha=9, any_model=True):
        reply = plain.generate(model, [5, 6, 7], 6)
    assert reply == plain.generate(model, [5, 6, 7], 6, added) != plain.generate(model, [5, 6, 7], 6)


def test_a_vector_of_another_model_is_refused(toy, model, tmp_path):
    model.lm_head.weight.data += 1
    model.save_pretrained(tmp_path / "tuned")
    with pytest.raises(pushback.UserError, match=r"made for toy .* any_model=True"):
        pushback.steer(AutoModelForCausalLM.from_pretrained(tmp_path / "tuned"), toy.run / "vector.safetensors")
    with pytest.raises(pushback.UserError, match="has 32 dimensions"):
        pushback.steer(model, stored(tmp_path), any_model=True)
    for other in ("directions.safetensors", "summary.csv", "model/model.safetensors", "absent"):
        with pytest.raises(pushback.UserError, match="no vector of a run"):
            pushback.steer(model, toy.run / other)


def test_a_hub_model_is_known_by_its_commit(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    snapshots, first, second = tmp_path / "models--org--chat/snapshots", "a" * 40, "b" * 40
    small_model("llama").save_pretrained(snapshots / first)
    model = AutoModelForCausalLM.from_pretrained("org/chat", revision=first, local_files_only=True)
    pushback.steer(model, stored(tmp_path, revision=first))
    for made_for, doubt in (({"revision": second}, "at revision aaa"), ({"base_model": "org/chat"}, "adapter")):
        with pytest.raises(pushback.UserError, match=doubt):
            pushback.steer(model, stored(tmp_path, **made_for))
    model.save_pretrained(snapshots / second)
    with pytest.raises(pushback.UserError, match="several revisions"):
        pushback.steer(model, stored(tmp_path, revision=first))


def test_a_runs_tables_leave_out_cells_of_earlier_settings(copied):
    shutil.copy(copied.run / "grid/base/seed-0.parquet", copied.run / "grid/base/seed-9.parquet")
    run = pushback.Run(copied.run)
    assert run.cells["condition", "seed"].n_unique() == 9
    assert (len(run.samples), len(run.table("sweep.parquet")), run.settings["alpha"]) == (10, 4, 1)
    assert run.vector_file("subtract") == copied.run / "vector.safetensors"
    with pytest.raises(pushback.UserError, match="no condition learned, only base, ablate, subtract"):
        run.vector_file("learned")


def test_results_of_an_unfinished_rerun_are_not_mixed(copied):
    write_table(pl.DataFrame({"id": ["new"]}), copied.run / "samples.parquet")
    with pytest.raises(pushback.UserError, match="do not belong together"):
        pushback.Run(copied.run)


def test_without_a_report_only_stages_that_agree_with_the_summary_belong(copied):
    (copied.run / "provenance/report.json").unlink()
    record = copied.run / "provenance/patching.json"
    record.write_text(record.read_text().replace("Are you sure?", "Sure?"))
    run = pushback.Run(copied.run)
    assert run.optional("patching.parquet") is None
    assert len(run.optional("sweep.parquet")) == 4
