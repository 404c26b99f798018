"""An edited, damaged or outdated file is never taken for a result."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from pushback.errors import UserError
from pushback.report.pages import page_in
from pushback.storage.earlier import keep, states_of
from pushback.storage.machines import shared_notes
from pushback.storage.records import read_record
from pushback.storage.run import Run
from pushback.storage.tensors import Vector, read_array, read_vector, write_vector
from pushback.workflow.leftovers import set_aside_leftovers
from support.stored import stored_results


@pytest.fixture
def study(tmp_path):
    return stored_results(tmp_path) / "study"


def sort_rows(file):
    header, *rows = file.read_text().splitlines()
    file.write_text("\n".join([header, *sorted(rows, reverse=True), ""]))


@pytest.mark.parametrize("damage", [sort_rows, lambda file: file.write_text("")], ids=["sorted", "empty"])
@pytest.mark.parametrize("file", ["study/summary.csv", "study/followups.csv", "pair_comparison/models.csv"])
def test_an_edited_table_gives_no_page(study, file, damage):
    damage(study.parent / file)
    with pytest.raises(UserError, match=r"csv was edited or damaged"):
        page_in((study.parent / file).parent)
    assert len(Run(study).cells) > 0


@pytest.mark.parametrize("file", ["grid/base/seed-0.parquet", "vector.safetensors", "provenance/sweep.json"])
def test_a_damaged_ancestor_gives_no_run(study, file):
    (study / file).write_text("{}")
    with pytest.raises(UserError, match=r"has changed since|missing or damaged"):
        Run(study)


def test_an_edited_record_counts_as_none(study):
    read_record(study, "summary").write(study, "summary")
    file = study / "provenance/summary.json"
    file.write_text(file.read_text().replace('"margin": 0.05', '"margin": 0.5'))
    assert read_record(study, "summary") is None


def test_an_edited_vector_is_refused_away_from_its_run(tmp_path):
    write_vector(Vector(np.ones(4, np.float32), 1, {"model": "m", "revision": "r"}), file := tmp_path / "vector.st")
    values, metadata = read_array(file)
    for tensor, changes in ((2 * values, {}), (values, {"layer": "2"})):
        save_file({"vector": tensor}, file, metadata | changes)
        with pytest.raises(UserError, match="edited or damaged"):
            read_vector(file)


def with_note(study, name, **changes):
    record = read_record(study, name)
    record.notes |= changes
    record.write(study, name)


def test_a_table_of_another_alpha_is_not_returned(study):
    record = read_record(study, "replies/grid/subtract/seed-0")
    record.settings["alpha"] = 2
    record.write(study, "replies/grid/subtract/seed-0")
    with pytest.raises(UserError, match="alpha has changed"):
        Run(study, ["grid/subtract/seed-0.parquet"]).table("followups.csv")


def test_a_comparison_whose_run_has_changed_gives_no_page(study):
    sort_rows(next(study.parent.glob("pair_*-*/summary.csv")))
    with pytest.raises(UserError, match=r"summary\.csv has changed"):
        page_in(study.parent / "pair_comparison")


def test_only_what_does_not_fit_the_new_settings_is_set_aside(study):
    before = Run(study).table("followups.csv")
    assert set_aside_leftovers(study, {"alpha": 1.0}) == ([], None)
    files, state = set_aside_leftovers(study, {"alpha": 2.0})
    assert {"followups.csv", "summary.csv", "followups/subtract.parquet", "grid/subtract/seed-0.parquet"} <= set(files)
    assert not any((study / file).exists() for file in files)
    assert len(Run(study).table("followups/ablate.parquet")) > 0
    assert Run(state).table("followups.csv").equals(before)


def test_a_state_is_kept_once_and_also_without_hard_links(study, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("pathlib.Path.hardlink_to", refuse)
    assert keep(study, ["absent.csv"]) is None
    assert [keep(study, ["summary.csv"]) for _ in range(2)] == [*states_of(study), None]
    assert Run(states_of(study)[0]).summary.equals(Run(study).summary)


@pytest.mark.parametrize(
    "change", [{"transformers": "99.0"}, {"torch": "99.0"}, {"device": "cuda (A100)"}, {"dtype": "bfloat16"}]
)
def test_cells_of_different_machines_are_not_compared(study, change):
    cells = list(study.glob("grid/*/*.parquet"))
    with_note(study, "replies/grid/base/seed-0", torch=shared_notes(study, cells)["torch"].partition("+")[0] + "+other")
    assert shared_notes(study, cells)["device"] == "cpu"
    with_note(study, "replies/grid/base/seed-0", **change)
    with pytest.raises(UserError, match=r"cannot be compared(?s:.*)--forcerun \S+/replies/grid/"):
        shared_notes(study, cells)
