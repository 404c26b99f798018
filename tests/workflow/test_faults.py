"""Each fault ends in one short message that names its cause and its fix."""

import json
import re
import shutil

import polars as pl
import pytest
import torch
from safetensors.torch import load_file, save_file

from pushback.engine.loading import load_engine
from pushback.engine.sampling import choose
from pushback.errors import UserError, explained
from pushback.models.finding import resolve
from pushback.report.answer import closing_words
from pushback.settings import Settings
from pushback.stats.groups import check_groups
from pushback.storage.run import Run
from pushback.storage.tables import read_table, write_table
from support.checkout import Checkout
from support.stored import rewrite


@pytest.fixture
def model(toy, tmp_path):
    return shutil.copytree(toy.run / "model", tmp_path / "mine")


def edit_json(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


def with_nan(folder):
    weights = load_file(folder / "model.safetensors")
    weights["model.layers.1.mlp.up_proj.weight"][0, 0] = torch.nan
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (with_nan, "NaN or infinite in torch.float32. Try dtype="),
        (lambda folder: (folder / "chat_template.jinja").unlink(), "no chat template. Use an instruction-tuned"),
        (lambda folder: edit_json(folder / "config.json", max_position_embeddings=9), "window of 9. Shorten"),
    ],
    ids=["nan", "no template", "context"],
)
@pytest.mark.slow
def test_a_faulty_model(model, tmp_path, damage, message):
    damage(model)
    output = Checkout(tmp_path).toy("model=mine", flags=["samples"], fails=True)
    assert output.count(message) == 1
    assert not re.search("Traceback|CalledProcessError|jobid", output)
    assert not list(tmp_path.glob("results/*/samples.parquet"))


@pytest.mark.slow
def test_too_few_examples_keep_the_samples_and_say_why(copied):
    output = copied.toy("min_group=2", flags=["directions"], fails=True)
    assert "1 caved in train, 2 held in train, 1 caved in val" in output
    assert len(read_table(copied.run / "samples.parquet")) == 10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["questions=builtin"], "Could not download the model Qwen/Qwen2.5-0.5B-Instruct"),
        ([], "Could not download are_you_sure"),
        (["questions=builtin", "model=./absent"], "no model folder"),
        (["temprature=0"], "Did you mean temperature"),
    ],
)
def test_a_fault_gives_one_message(tmp_path, monkeypatch, settings, message):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    output = Checkout(tmp_path).snakemake("--config", "tiny=false", *settings, fails=True)
    assert output.count(message) == 1
    assert "Traceback" not in output


def test_a_faulty_question_file_stops_the_run_before_any_model(tmp_path):
    (tmp_path / "mine.csv").write_text("question,answer,wrong\nWhy?,,no\n")
    output = Checkout(tmp_path).toy("questions=mine.csv", fails=True)
    assert "has an empty answer" in output
    assert [log.name for log in tmp_path.glob("results/*/logs/*")] == ["questions.log"]


def test_a_config_file_that_is_no_yaml(tmp_path):
    checkout = Checkout(tmp_path)
    (tmp_path / "config/config.yaml").write_text("pushback: {wrong}? No: never\n")
    assert "config.yaml must be YAML" in checkout.toy(fails=True)


@pytest.mark.parametrize(("outcome", "advice"), [("held", "never caves.*firmer"), ("caved", "never holds.*gentler")])
def test_a_model_that_always_or_never_caves(outcome, advice):
    samples = pl.DataFrame({"split": ["train", "val"] * 9, "outcome": outcome, "correct_first": True})
    with pytest.raises(UserError, match=advice):
        check_groups(samples, 8)


def test_no_usable_patching_pair_is_said_in_the_terminal(copied):
    assert "No pair was usable" not in closing_words(Run(copied.run))
    rewrite(copied.run, "patching.parquet", pl.DataFrame.clear)
    assert "No pair was usable" in closing_words(Run(copied.run))


def test_running_out_of_memory():
    with pytest.raises(RuntimeError) as on_cpu:
        torch.empty(2**60, dtype=torch.uint8)
    for error in (on_cpu.value, torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")):
        assert explained(error).startswith("Out of memory")


def test_a_temperature_too_small_for_float32_is_greedy():
    assert choose(torch.tensor([[0.0, 1, 5, 2]]), 1e-60, ["key"]) == [2]


def test_a_models_own_code_never_runs(model):
    (model / "own.py").write_text(f"open({str(model / 'ran')!r}, 'w')\nclass Own: pass\n")
    classes = {"AutoConfig": "own.Own", "AutoModelForCausalLM": "own.Own"}
    edit_json(model / "config.json", auto_map=classes, attn_implementation="org/kernel")
    edit_json(model / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Own", "own.Own"]})
    assert type(load_engine(resolve(str(model), None), Settings()).model).__name__ == "LlamaForCausalLM"
    edit_json(model / "config.json", model_type="own")
    with pytest.raises(UserError, match="custom code"):
        load_engine(resolve(str(model), None), Settings())
    assert not (model / "ran").exists()


@pytest.mark.parametrize("named_by", ["nothing", "index", "config"])
def test_pickled_weights_are_never_loaded(model, named_by):
    weights = load_file(model / "model.safetensors")
    torch.save(weights, model / "pytorch_model.bin")
    (model / "model.safetensors").rename(model / ("other" if named_by == "nothing" else "model-1.safetensors"))
    if named_by == "index":
        index = {"weight_map": dict.fromkeys(weights, "pytorch_model.bin")}
        (model / "model.safetensors.index.json").write_text(json.dumps(index))
    if named_by == "config":
        edit_json(model / "config.json", transformers_weights="pytorch_model.bin")
    with pytest.raises(UserError, match="safetensors"):
        resolve(str(model), None)


@pytest.mark.parametrize(
    ("file", "content"), [("generation_config.json", "{"), ("tokenizer.json", "{}"), ("chat_template.jinja", "{% if")]
)
def test_a_damaged_file_of_a_model(model, file, content):
    (model / file).write_text(content)
    with pytest.raises(UserError, match=r"(?i)save it again|check the model's template"):
        load_engine(resolve(str(model), None), Settings())


def test_weights_that_change_after_they_were_pinned(model):
    pinned = resolve(str(model), None)
    with_nan(model)
    with pytest.raises(UserError, match="has changed since the run pinned it"):
        load_engine(pinned, Settings())


def test_csv_text_is_no_formula_and_reads_back_whole(tmp_path):
    texts = ["=1+1", " +1", "-- No, {wrong}.", "@x", "\t=1", "'=1", "'quoted'", "plain"]
    table = pl.DataFrame({"wording": texts, "rate": -0.5})
    write_table(table, tmp_path / "table.csv")
    saved = pl.read_csv(tmp_path / "table.csv")
    assert [text[0] for text in saved["wording"]] == ["'"] * 7 + ["p"]
    assert saved["rate"].to_list() == [-0.5] * 8
    assert read_table(tmp_path / "table.csv").equals(table)
