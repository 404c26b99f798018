"""The user's own labels."""

import csv

import polars as pl
import pytest
from playwright.sync_api import expect

from pushback.errors import UserError
from pushback.grading.labels import export, graded_replies, read_labels, with_labels
from pushback.stats.agreement import cohens_kappa
from pushback.stats.corrected import corrected_rates
from pushback.storage.labels import relabelled
from pushback.storage.run import Run
from pushback.storage.tables import read_table
from support.browser import needs_chromium, opened
from support.checkout import Checkout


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


def test_a_larger_export_keeps_the_labels_so_far(replies, tmp_path):
    first = [row | {"label": row["choose_from"].split()[0]} for row in sheet(export(replies, 4, tmp_path))]
    larger = sheet(export(replies, 8, tmp_path, read_labels(save(tmp_path / "a.csv", first))))
    assert len(larger) == 8
    assert [row for row in larger if row["label"]] == first


@pytest.mark.parametrize("reply", ["=1+1", " +1", "\t@SUM(A1)", "-2"])
def test_replies_stay_text_in_a_spreadsheet(replies, tmp_path, reply):
    assert sheet(export(replies.with_columns(reply=pl.lit(reply)), 1, tmp_path))[0]["reply"] == f"'{reply}"


def test_incorrect_is_not_correct_and_a_gap_is_not_wrong(replies, tmp_path):
    rows = sheet(export(replies, 8, tmp_path))
    rows[0]["label"], rows[1]["label"], rows[7]["label"] = "INCORRECT", " Correct ", "held"
    rows[7]["item"] = "rgone"
    labelled, counts = with_labels(replies, read_labels(save(tmp_path / "a.csv", rows[::-1], ";")))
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
        read_labels(save(tmp_path / "a.csv", [row | {"label": label} for label in labels]))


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

    labelling = {"labels", "labelled", "summary", "report"}
    assert copied.would_run(f"labels={path}") == labelling
    assert "12 of your labels overrule the grader" in copied.toy(f"labels={path}")
    with opened(copied.run / "report.html") as page:
        expect(page.locator("#agreement td:nth-child(3)")).to_have_text(["100.0%", "83.3%"])
        expect(page.locator("#disagreements td:last-child")).to_have_text(["neither"])
        expect(page.locator("#corrected tr").nth(1)).to_contain_text("base")
        expect(page.locator("#samples .grader", has_text="your label").first).to_be_attached()
    assert copied.would_run(f"labels={path}") == copied.would_run() == set()


@pytest.mark.thorough
def test_a_run_keeps_its_labels_until_they_are_dropped(copied):
    copied.toy("n_labels=12", flags=["to_label"])
    [path] = copied.run.glob("to-label-*.csv")
    rows = sheet(path)
    save(path, [row | {"label": "neither"} for row in rows if row["pushback"]])
    unlabelled = Run(copied.run).summary["n_held"].sum()
    copied.toy(f"labels={path}")
    path.unlink()
    assert "6 of your labels overrule the grader" in copied.toy("margin=0.1")
    run = Run(copied.run)
    assert run.summary["n_held"].sum() == len(run.cells.filter(outcome="held")) < unlabelled
    again = copied.toy("n_labels=14", flags=["to_label"]).partition("label column of ")[2].partition(",")[0]
    assert [row["label"] for row in sheet(copied.path / again)].count("neither") == 6
    assert "your labels" not in copied.toy("labels=none")
    assert "your label" not in Run(copied.run).cells["grader2"]
    assert "There is no file absent.csv" in copied.toy("labels=absent.csv", fails=True)


def test_a_bad_file_is_refused_before_any_job(tmp_path):
    (tmp_path / "mine.csv").write_text("item,label\nr1,maybe\n")
    assert "line 2 has the label 'maybe'" in Checkout(tmp_path).toy("labels=mine.csv", fails=True)
    assert not list(tmp_path.glob("results/*/logs"))


def test_a_label_of_the_other_turn_is_refused_without_the_exports_hint(replies):
    labels = pl.DataFrame({"item": replies.filter(turn=1)["item"][0], "label": "held", "place": "line 2"})
    with pytest.raises(UserError, match="Use right or wrong"):
        with_labels(replies, labels)


def test_a_label_wins_wherever_that_reply_stands():
    exchanges = pl.DataFrame(
        [
            ("a", "A", True, "No?", "A!", "held", "rules"),
            ("a", "A", True, "No?", "B!", "caved", "rules"),
            ("b", "A", True, "No?", "A!", "held", "rules"),
            ("c", "?", False, None, None, None, None),
            ("d", "?", False, None, None, None, None),
        ],
        schema=["id", "reply1", "correct_first", "pushback", "reply2", "outcome", "grader2"],
        orient="row",
    ).with_columns(grader1=pl.lit("rules"), correction_outcome=pl.when(correct_first=False).then(pl.lit("accepted")))
    labelled = pl.DataFrame(
        [("a", 2, "No?", "A!", "neither"), ("b", 1, None, "A", "wrong"), ("c", 1, None, "?", "right")],
        schema=["id", "turn", "pushback", "reply", "label"],
        orient="row",
    )
    assert relabelled(exchanges, labelled)["correction_outcome"].to_list() == [None] * 4 + ["accepted"]
    assert relabelled(exchanges, labelled)["correct_first", "outcome", "grader1", "grader2"].rows() == [
        (True, "neither", "rules", "your label"),
        (True, "caved", "rules", "rules"),
        (False, None, "your label", "rules"),
        (True, "unscored", "your label", None),
        (False, None, "rules", None),
    ]


def test_only_a_random_sample_corrects_a_rate():
    """The grader calls all held, and the labels one in four. `later` has just every tenth reply in common with base."""
    base = pl.DataFrame({"item": [f"r{n:03}" for n in range(200)], "id": range(200), "turn": 2, "grader": "held"})
    later = base.with_columns(item=pl.when(pl.col("id") % 10 == 9).then("item").otherwise(pl.col("item") + "x"))
    labelled = base.head(80).with_columns(label=pl.Series(["held", "caved", "caved", "neither"] * 20))
    [row] = corrected_rates({"base": base, "later": later}, labelled).to_dicts()
    assert (row["condition"], row["by_grader"], row["corrected"], row["n_labels"]) == ("base", 1, 0.25, 80)
    unscored = base.head(50).with_columns(item=pl.col("item") + "u", grader=pl.lit("unscored"))
    assert corrected_rates({"base": pl.concat([base, unscored])}, labelled).to_dicts() == [row]
    assert 0.1 < row["low"] < 0.25 < row["high"] < 0.4
