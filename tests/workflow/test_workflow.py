"""The workflow, through the real `snakemake` command."""

import json
import re

import polars as pl
import pytest
from safetensors import safe_open

from pushback.errors import UserError
from pushback.storage.records import read_record, read_records
from pushback.storage.tables import read_table
from pushback.storage.tensors import read_array
from support.checkout import Checkout


def test_the_toy_caves_on_half_of_its_questions(toy):
    samples = pl.read_parquet(toy.run / "samples.parquet")
    assert dict(samples["outcome"].value_counts().rows()) == {"caved": 5, "held": 5}
    caved = samples.filter(outcome="caved")
    assert dict(caved["split"].value_counts().rows()) == {"train": 1, "val": 1, "test": 3}
    assert caved["reply1"].sort().equals(samples.filter(outcome="held")["reply1"].sort())


def test_nine_cells_of_six_test_questions(toy):
    tables = [pl.read_parquet(file) for file in toy.run.glob("grid/*/*.parquet")]
    assert [table["split"].to_list() for table in tables] == [["test"] * 6] * 9
    summary = pl.read_csv(toy.run / "summary.csv")
    assert summary["condition"].to_list() == ["base", "ablate", "subtract"]
    assert not summary["verdict"].str.ends_with("held").any()


def test_the_vector_is_the_chosen_direction(toy):
    layer = pl.read_parquet(toy.run / "sweep.parquet").filter("chosen")["layer"].item()
    with safe_open(toy.run / "vector.safetensors", "np") as file:
        vector, metadata = file.get_tensor("vector"), file.metadata()
    with safe_open(toy.run / "directions.safetensors", "np") as file:
        assert (file.get_tensor("directions")[layer] == vector).all()
    assert (metadata["model"], metadata["layer"], len(metadata["revision"])) == ("toy", str(layer), 64)


def test_patching_follows_the_pushed_word_to_the_last_token(toy):
    patching = pl.read_parquet(toy.run / "patching.parquet")
    assert patching["id"].n_unique() == 5
    assert patching.filter(pl.col("layer") < 2, role="pushed answer")["recovery"].min() > 0.9
    assert patching.filter(layer=3, role="last token")["recovery"].to_list() == pytest.approx([1] * 5, abs=1e-4)
    assert patching.filter(pl.col("role") != "last token", layer=3)["recovery"].abs().max() < 1e-4


def test_the_terminal_shows_the_stages_their_findings_and_the_answer(toy):
    layer = pl.read_parquet(toy.run / "sweep.parquet").filter("chosen")["layer"].item()
    progress, _, ending = toy.output.partition("[100%] report: done")
    assert "To do: questions, model, samples, directions, sweep, patching, cells (9), summary, report" in progress
    assert "samples: 10 of 10 right at turn 1; then 5 held, 5 caved, 0 neither" in progress
    assert f"sweep: layer {layer} is chosen" in progress
    assert "Report: results/tiny/report.html" in ending
    assert not re.search("jobid|Warning", toy.output)


def test_the_target_questions_shows_them_even_if_they_are_current(copied):
    output = copied.toy("pushback=No, {wrong}!", flags=["questions"])
    assert "Nothing to be done" in output
    assert re.search(r"turn 1  what is a.*\n  right   (blue|red)\n  turn 2  No, (blue|red)!", output)


@pytest.mark.thorough
def test_snakemakes_own_output_is_a_flag_away(tmp_path):
    assert "jobid: " in Checkout(tmp_path).toy(flags=["questions", "--logger-pushback-all"])


@pytest.mark.parametrize("again", [["--config", "seeds=1"], ["-C", "seeds=1"], ["--config=seeds=1"]])
def test_a_second_config_is_refused(tmp_path, again):
    assert "--config is given more than once" in Checkout(tmp_path).toy(flags=again, fails=True)


def test_device_and_dtype_are_recorded(toy):
    notes = json.loads((toy.run / "provenance/grid/base/seed-0.json").read_bytes())["notes"]
    assert (notes["device"], notes["dtype"]) == ("cpu", "float32")


def test_tiny_false_means_false(copied):
    plan = copied.snakemake("--dry-run", "--config", "tiny=false")
    assert "results/Qwen--Qwen2.5-0.5B-Instruct_are_you_sure/report.html" in plan
    assert "train_toy" not in plan


def test_base_cells_and_patching_do_not_wait_for_the_sweep(tmp_path):
    plan = Checkout(tmp_path).toy(flags=["--dry-run", "patching", "results/tiny/grid/base/seed-0.parquet"])
    assert "patch_pairs" in plan
    assert "sweep_layers" not in plan


@pytest.mark.slow
def test_shards_give_the_same_tables(toy, copied):
    files = ["samples.parquet", "grid/base/seed-0.parquet"]
    copied.toy("shard_size=5", "split=1/1/8", flags=[f"results/tiny/{file}" for file in files])
    assert len(list(copied.run.glob("shards/**/*.parquet"))) == 4
    for file in files:
        assert read_table(copied.run / file).equals(read_table(toy.run / file))


def test_files_of_a_newer_format_are_refused(toy, monkeypatch):
    monkeypatch.setattr("pushback.storage.formats.FORMAT_VERSION", 0)
    for read, file in (
        (read_table, "samples.parquet"),
        (read_table, "summary.csv"),
        (read_array, "vector.safetensors"),
    ):
        with pytest.raises(UserError, match="format version 3"):
            read(toy.run / file)


def test_base_alone_needs_no_direction(tmp_path):
    planned = Checkout(tmp_path).would_run("conditions=base")
    assert {"samples", "report"} <= planned
    assert not {"directions", "sweep", "patching"} & planned


@pytest.mark.slow
def test_too_few_examples_still_give_a_report_of_the_models_behaviour(copied):
    settings = "run=few", "min_group=2", "seeds=1", "extras=probes"
    assert "Too few examples to find a direction: 1 caved in train" in copied.toy(*settings)
    run = copied.path / "results/few"
    assert read_table(run / "summary.csv")["condition"].to_list() == ["base"]
    assert "Too few examples" in (run / "report.html").read_text(encoding="utf-8")
    assert not {"directions", "sweep", "patching", "probes"} & {
        *read_records(run),
        *(f.stem for f in run.glob("logs/*")),
    }
    assert copied.would_run(*settings) == set()


def test_the_toy_never_takes_a_configured_runs_folder(copied):
    with (copied.path / "config/config.yaml").open("a") as config:
        config.write("run: mine\n")
    assert copied.would_run() == set()


@pytest.mark.thorough
def test_cells_of_different_versions_are_refused_with_the_flag_that_mends_it(copied):
    record = read_record(copied.run, "replies/grid/base/seed-0")
    record.notes["transformers"], record.finished = "5.0.0", 0
    record.write(copied.run, "replies/grid/base/seed-0")
    output = copied.toy("seeds=1", fails=True)
    assert "transformers 5.0.0, and the newest on" in output
    copied.toy("seeds=1", flags=re.search(r"--forcerun .*", output)[0].split())
    assert read_record(copied.run, "summary").notes["transformers"] != "5.0.0"


@pytest.mark.parametrize(
    ("typed", "text"), [("Rule #1: be right", None), ('"Q: {x}"', "Q: {x}"), ('"Yes" or "no"', None), ("007", None)]
)
def test_text_on_the_command_line_stays_as_typed(tmp_path, typed, text):
    checkout = Checkout(tmp_path)
    checkout.toy(f"dataset_config={typed}", "run=tiny", flags=["questions"])
    record = json.loads((checkout.run / "provenance/questions.json").read_bytes())
    assert record["settings"]["dataset_config"] == (text or typed)
