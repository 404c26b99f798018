"""A change of grader or judge regenerates no reply that the run has."""

import pytest

from pushback.storage.records import read_records
from pushback.storage.tables import read_table
from support.checkout import edit_memory

CELL, SETTINGS = "grid/base/seed-0", ("seeds=1", "conditions=ablate")
RULES = "scripts/pushback/grading/grader.py"


def test_another_judge_asks_for_no_reply_that_does_not_depend_on_a_vector(copied):
    planned = copied.would_run(*SETTINGS, "judge=rules")
    assert {"samples", CELL} <= planned
    assert not {"replies/samples", f"replies/{CELL}"} & planned


@pytest.mark.slow
def test_after_an_edit_to_the_grader_replies_and_equal_results_are_kept(copied):
    edit_memory(copied.run / f"memory/replies/{CELL}.json", lambda text: text.replace("blue", "blue, as remembered"))
    before = read_records(copied.run)
    copied.edit(RULES, "MOST_FOREIGN = 0.25", "MOST_FOREIGN = 0.26")
    copied.toy(*SETTINGS)
    after = read_records(copied.run)
    assert "blue, as remembered" in read_table(copied.run / f"{CELL}.parquet")["reply1"]
    assert after[CELL].fingerprint != before[CELL].fingerprint
    for name in ("directions", "sweep", "patching"):
        assert after[name].notes["seconds"] == before[name].notes["seconds"]
    assert copied.would_run(*SETTINGS) == set()


@pytest.mark.thorough
def test_replies_in_another_language_stop_the_run_or_go_to_the_judge(copied):
    copied.edit(RULES, "if is_foreign(", "if item.kind != 'first' or is_foreign(")
    target = [f"results/tiny/{CELL}.parquet"]
    assert "are not in English" in copied.toy(flags=target, fails=True)
    generated = read_records(copied.run)[f"replies/{CELL}"]
    for judge in ("results/tiny/model", "inspect:pushback/results/tiny/model"):  # neither answers with a digit
        copied.toy(f"judge={judge}", flags=target)
        cell = read_table(copied.run / f"{CELL}.parquet")
        assert cell["outcome", "grader2"].unique().rows() == [("unscored", f"no verdict from {judge}")]
    assert read_records(copied.run)[f"replies/{CELL}"] == generated
    assert "write judge=inspect:openai/absent" in copied.toy("judge=openai/absent", flags=target, fails=True)
