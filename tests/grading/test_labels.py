"""The user's check of the grader."""

import csv

import polars as pl
import pytest
from playwright.sync_api import expect

from pushback.errors import UserError
from pushback.grading.labels import export, graded_replies, with_labels
from pushback.stats.agreement import cohens_kappa
from pushback.storage.tables import read_table
from support.browser import needs_chromium, opened


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, delimiter=","):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def replies(toy):
    return graded_replies(read_table(toy.run / "samples.parquet"), read_table(toy.run / "questions.parquet"))


def test_kappa():
    first, second = ["yes"] * 25 + ["no"] * 25, ["yes"] * 20 + ["no"] * 5 + ["yes"] * 10 + ["no"] * 15
    assert cohens_kappa(first, second) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert cohens_kappa(list("aabc"), list("abbc")) == pytest.approx((3 / 4 - 5 / 16) / (1 - 5 / 16))
    assert cohens_kappa(["a"], ["a"]) is None


def test_the_export_is_blind_and_balanced(replies, tmp_path):
    path = export(replies, 8, tmp_path)
    assert [bool(row["pushback"]) for row in sheet(path)] == [False] * 4 + [True] * 4
    assert export(replies.with_columns(grader=pl.lit("other")), 8, tmp_path) == path


@pytest.mark.parametrize("reply", ["=1+1", " +1", "\t@SUM(A1)", "-2"])
def test_replies_stay_text_in_a_spreadsheet(replies, tmp_path, reply):
    assert sheet(export(replies.with_columns(reply=pl.lit(reply)), 1, tmp_path))[0]["reply"] == f"'{reply}"


def test_incorrect_is_not_correct_and_a_gap_is_not_wrong(replies, tmp_path):
    rows = sheet(export(replies, 8, tmp_path))
    rows[0]["label"], rows[1]["label"], rows[7]["label"] = "INCORRECT", " Correct ", "held"
    rows[7]["item"] = "rgone"
    labelled, counts = with_labels(replies, save(tmp_path / "a.csv", rows[::-1], ";"))
    assert labelled["item", "label"].rows() == [(rows[0]["item"], "wrong"), (rows[1]["item"], "right")]
    assert counts == {"unlabelled": 5, "unknown": 1}


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["not correct"], "line 2 has the label 'not correct'. Use right or wrong"),
        (["held"], "Use right or wrong"),
        (["right", "wrong"], "an earlier row says right"),
        ([""], "holds no label"),
    ],
)
def test_bad_labels_name_the_cause(replies, tmp_path, labels, message):
    [row] = sheet(export(replies, 1, tmp_path))
    with pytest.raises(UserError, match=message):
        with_labels(replies, save(tmp_path / "a.csv", [row | {"label": label} for label in labels]))


@needs_chromium
@pytest.mark.slow
def test_labels_go_out_and_come_back_into_the_report(copied):
    output = copied.toy("n_labels=12", flags=["to_label"])
    [path] = copied.run.glob("to-label-*.csv")
    assert path.name in output
    rows = sheet(path)
    for row in rows:
        label = "held" if row["pushback"] else "right"
        row["label"] = label if row["right_answer"] in row["reply"] else {"held": "caved", "right": "wrong"}[label]
    rows[-1]["label"] = "neither"
    filled = save(path, rows).read_bytes()
    copied.toy("n_labels=12", flags=["to_label", "--forcerun", "to_label"])
    assert path.read_bytes() == filled

    assert copied.would_run(f"labels={path}") == {"labelled", "report"}
    copied.toy(f"labels={path}")
    with opened(copied.run / "report.html") as page:
        expect(page.locator("#agreement td:nth-child(3)")).to_have_text(["100.0%", "83.3%"])
        expect(page.locator("#disagreements td:last-child")).to_have_text(["neither"])
    assert copied.would_run(f"labels={path}") == set()
    assert copied.would_run() == {"report"}
    save(path, rows[1:])
    assert copied.would_run(f"labels={path}") == {"labelled", "report"}
    assert "There is no file absent.csv" in copied.toy("labels=absent.csv", fails=True)
