"""Finished work is kept, restored, shared between runs and compared, through the real commands."""

import re
import shutil

import pytest

from pushback.errors import UserError
from pushback.report.page import render
from pushback.storage.digests import digest
from pushback.storage.earlier import states_of
from pushback.storage.records import read_records
from pushback.storage.run import Run
from support.checkout import ROOT, Checkout, tables

pytestmark = pytest.mark.slow


def jobs_run(run):
    return {log.relative_to(run / "logs").with_suffix("").as_posix() for log in run.glob("logs/**/*.log")}


def test_replaced_results_are_kept_compared_restored_and_removed(toy, copied):
    output = copied.toy("alpha=4", "seeds=1")
    [state] = states_of(copied.run)
    assert f"are kept in {state.relative_to(copied.path)}" in output
    assert tables(state) == tables(toy.run)
    assert (state / "report.html").read_bytes() == (toy.run / "report.html").read_bytes()
    assert (state / "samples.parquet").samefile(copied.run / "samples.parquet")
    assert (Run(state).settings["alpha"], Run(copied.run).settings["alpha"]) == (1, 4)
    assert not (copied.run / "grid/subtract/seed-1.parquet").exists()  # it was alpha 1's
    assert re.search(rf"{state.name}  finished .*alpha=1", copied.command("pushback", "history"))

    page = copied.command("pushback", "compare", f"tiny/earlier/{state.name}", "tiny").split()[-1]
    comparison = (copied.path / page).parent
    assert Run(comparison).table("paired.csv")["model", "against"].unique().rows() == [
        ("toy (alpha=4)", "toy (alpha=1)")
    ]

    shutil.rmtree(copied.run / "logs")
    shutil.rmtree(copied.path / ".snakemake")
    before = digest(copied.path / "results")
    assert copied.would_run() == set()
    assert digest(copied.path / "results") == before
    assert "Report: results/tiny/report.html" in copied.toy()
    assert tables(copied.run) == tables(toy.run)
    assert not jobs_run(copied.run)
    assert not (comparison / "report.html").exists()  # it showed alpha 4 as this run's
    assert (states_of(comparison)[0] / "report.html").exists()

    copied.toy("alpha=4", "seeds=1")
    assert not jobs_run(copied.run)
    assert len(states_of(copied.run)) == 2
    assert "nothing was removed" in copied.command("pushback", "history", "tiny", "--remove", "..", fails=True)
    copied.command("pushback", "history", "tiny", "--remove", state.name)
    assert len(states_of(copied.run)) == 1
    assert Run(copied.run).samples.equals(Run(toy.run).samples)


@pytest.mark.thorough
def test_a_new_run_takes_what_another_has(copied):
    (copied.run / "patching.parquet").write_text("damaged")
    assert "from results/tiny" in copied.toy("run=a4", "alpha=4", "seeds=1")
    new = copied.path / "results/a4"
    assert jobs_run(new) == {"replies/grid/subtract/seed-0", "grid/subtract/seed-0", "patching", "summary", "report"}
    shutil.rmtree(copied.run)
    assert copied.would_run("run=a4", "alpha=4", "seeds=1") == set()


def test_the_target_questions_leaves_the_earlier_run_whole(toy, copied):
    assert "Set aside in results/tiny/earlier" in copied.toy("n_questions=9", flags=["questions"])
    [state] = states_of(copied.run)
    assert Run(state).cells.equals(Run(toy.run).cells)
    assert set(read_records(copied.run)) == {"questions", "toy", "model"}
    with pytest.raises(UserError, match=state.name):
        Run(copied.run).table("summary.csv")


def test_an_edited_summary_is_kept_and_made_again(toy, copied):
    edited = (summary := copied.run / "summary.csv").read_text().replace("base,", "mine,", 1)
    summary.write_text(edited)
    copied.toy()
    assert summary.read_bytes() == (toy.run / "summary.csv").read_bytes()
    assert (states_of(copied.run)[0] / "summary.csv").read_text() == edited


def test_labels_without_their_record_are_refused(copied):
    shutil.copy(copied.run / "questions.parquet", copied.run / "labels.parquet")
    output = copied.toy(fails=True)
    assert "Give labels=FILE again" in output
    assert "Traceback" not in output


def test_a_study_of_the_first_release_survives_a_call_of_this_one(tmp_path):
    stored, checkout = ROOT / "tests/stored/format-1/study", Checkout(tmp_path)
    shutil.copytree(stored, checkout.run)
    checkout.toy("n_questions=9", flags=["questions"])
    [state] = states_of(checkout.run)
    assert tables(state) == tables(stored)
    assert render(Run(state)) == render(Run(stored))
