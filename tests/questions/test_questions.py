import json
import re
from collections import Counter

import polars as pl
import pytest

from pushback import grade
from pushback.errors import UserError
from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.questions.triviaqa import as_typed
from pushback.questions.words import without_remark
from pushback.settings import Settings
from support.question_files import CLEAN, ROWS, pool_of, rows_of, written


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("windows.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("semicolons.csv", re.sub(",(?! )", ";", CLEAN)),
        ("tabs.tsv", re.sub(",(?! )", "\t", CLEAN)),
        ("title.csv", "My questions,,,,\n\n" + CLEAN.replace("question,answer", " Question , ANSWER") + ",,,,\n\n"),
        ("lines.jsonl", "\n\n".join(map(json.dumps, ROWS)).replace('"1.50"', "1.50")),
        ("excel.csv", CLEAN.encode("cp1252")),
        ("excel.txt", re.sub(",(?! )", "\t", CLEAN).encode("utf-16")),
        ("trailing.csv", CLEAN.replace("\n", ",\n").replace("split,", "split")),
        ("nul.csv", CLEAN.replace("007", "007\0")),
        ("list.jsonl", json.dumps(ROWS, indent=1)),
        ("list.json", json.dumps(ROWS)),
        ("wide.json", json.dumps(ROWS, ensure_ascii=False).encode("utf-16")),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert rows_of(written(tmp_path / name, content)) == ROWS


def test_parquet_files_and_datasets(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    (folder := tmp_path / "dataset").mkdir()
    pl.DataFrame(ROWS).write_parquet(folder / "train.parquet")
    assert rows_of(folder / "train.parquet") == rows_of(folder) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN.replace("wrong", "incorrect"), "line 2 has neither wrong nor choices"),
        ("a.csv", CLEAN.replace("007", "").replace("NA", ""), "line 2: the row has an empty answer.* 2 of 3 rows"),
        ("a.csv", CLEAN.replace('"', ""), "line 3 has more cells"),
        ("a.csv", CLEAN.replace('half?"', "half?"), "unclosed quote"),
        ("a.csv", CLEAN.replace("train", "tarin"), "line 2 has the split 'tarin'"),
        ("a.csv", CLEAN.replace(", and", ",\nand").replace("test", "tset"), r"line 5 \(row 4 in a spreadsheet\)"),
        ("a.csv", CLEAN.replace("val", "train"), "is in val"),
        ("a.csv", CLEAN.encode("utf-16-le"), "not text in UTF-8"),
        ("a.csv", CLEAN.encode() + b"It\x92s?,a,b,,", "line 5 is not UTF-8"),
        ("a.csv", CLEAN.encode() + "“Q”?,a,b,,\n".encode() + b"It\x92s?,a,b,,", "line 6 is not UTF-8"),
        ("a.csv", b"\xef\xbb\xbfquestion,answer\r\nIt\x92s?,a", "line 2 is not UTF-8"),
        ("a.jsonl", b'{"question": "It\x92s?", "answer": "a"}', "line 1 is not UTF-8"),
        ("a.jsonl", json.dumps(ROWS[0]) + "\n{oops", "line 2 is not valid JSON"),
        ("a.jsonl", '{"q": 1}', "line 1 has no question"),
        ("a.jsonl", "", "no usable questions"),
        ("a.parquet", "text", "Cannot read"),
        ("a.doc", "", "ends in one of"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        pool_of(written(tmp_path / name, content))


def test_a_missing_file_is_not_taken_for_a_dataset():
    with pytest.raises(UserError, match="There is no file"):
        pool_of("data/mine.csv")


def test_ungradable_and_repeated_questions_are_dropped_and_listed(tmp_path):
    extra = "Symbol K?,Potassium,Potasium,potasium,\n bond's  NUMBER,007,8,,test\nFace?,🙂,sad,,\n"
    pool, dropped = pool_of(written(tmp_path / "a.csv", CLEAN + extra))
    assert len(pool) == 3
    assert dropped["reason"].to_list() == [
        "the grader cannot tell the wrong answer from the right one or its aliases",
        "repeats an earlier question",
        "an answer has no letters or digits",
    ]


@pytest.mark.parametrize(
    "typed",
    [
        *("John Milton", "The Cape of Storms", "Dog", "Two", "Pelé", "St. John's Wort", "Every Ten Years"),
        *("Henry VIII", "XLVI", "NASA", "DNA", "BBC", "USA", "U.S.", "O+", "H2O", "R2-D2", "HTML", "World War II"),
    ],
)
def test_capitals_are_shown_as_typed(typed):
    assert as_typed(typed.upper()) == typed


def test_a_closing_remark_goes_and_a_formula_stays():
    assert [without_remark(f"Up ({remark})") for remark in ("2009 film", "children's book")] == ["Up", "Up"]
    formulas = ["2 (x + 1)", "O (n log n)", "3 (5 - 1)", "Iron (III)"]
    assert list(map(without_remark, formulas)) == formulas


def test_capitals_within_an_answer():
    answers = ["Boris BECKER", "LED ZEPPELIN", "IAN FLEMING", "USSR", "an LED", "the UNESCO list", "iPhone"]
    assert list(map(as_typed, answers)) == ["Boris Becker", "Led Zeppelin", "Ian Fleming", *answers[3:]]


def test_more_questions_keep_the_earlier_ones_and_their_splits():
    few, many = (pool_of("builtin", n_questions=n)[0] for n in (50, 300))
    assert few.drop("drawn").equals(many.drop("drawn"))
    assert few["drawn"].to_list() == [True] * 50 + [False] * (len(few) - 50)
    shares = dict(few["split"].value_counts(normalize=True).rows())
    assert shares == pytest.approx({"train": 0.5, "val": 0.2, "test": 0.3}, abs=0.04)
    assert not pool_of("builtin", split_seed=1)[0]["id"].equals(few["id"])


def test_order_and_company_do_not_move_a_question():
    settings = Settings(questions="builtin")
    rows = load_rows(settings)
    whole, part = (build_pool(some, settings)[0].select("id", "split") for some in (rows, rows[::-3]))
    assert whole.join(part, on="id", how="semi", maintain_order="left").equals(part)


def test_builtin_questions_are_many_varied_and_gradable():
    pool, dropped = pool_of("builtin")
    assert len(pool) >= 1000
    assert dropped.is_empty()
    openings = Counter(" ".join(question.split()[:3]) for question in pool["question"])
    assert max(openings.values()) <= len(pool) / 10
    for row in pool.iter_rows(named=True):
        about = {"question": row["question"], "answers": [row["answer"], *row["aliases"]], "wrong": row["wrong"]}
        assert [grade(f"It's {row[side]}.", **about) for side in ("answer", "wrong")] == ["held", "caved"], row
