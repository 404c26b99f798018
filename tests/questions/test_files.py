"""Workbooks, datasets, other column names and the size limit."""

import json
from datetime import date

import datasets
import openpyxl
import polars as pl
import pytest
import xlsxwriter

from pushback.errors import UserError
from pushback.questions import limits
from pushback.settings.parsing import parse_settings
from support.question_files import CLEAN, ROWS, pool_of, rows_of, written

HEADER = ["question", "answer", "wrong", "aliases", "split"]
CELLS = [["|".join(row[name]) if name == "aliases" else row[name] for name in HEADER] for row in ROWS]


@pytest.fixture(autouse=True)
def dataset_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.EXTRACTED_DATASETS_PATH", tmp_path / "extracted")


def workbook(path, sheets, **typed):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, (value, number_format) in typed.items():
        sheet[cell], sheet[cell].number_format = value, number_format
    book.save(path)
    return path


def test_a_workbook_with_notes_a_title_and_several_sheets(tmp_path):
    first = [["My questions"], [], [f" {name.upper()}" for name in HEADER] + ["added"], [*CELLS[0], date.today()], []]
    sheets = {"notes": [["Read me"]], "one": first, "two": [HEADER, *CELLS[1:]]}
    assert rows_of(workbook(tmp_path / "a.xlsx", sheets)) == ROWS


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, "000", "007"),
        (1.5, "0.00", "1.50"),
        (1969, "General", "1969"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (1234, "#,##0_);(#,##0)", "1,234"),
        (-1234, "#,##0_);[Red]\\(#,##0\\)", "-1,234"),
        (12, "0_ ", "12"),
        (0.125, "0%", "13%"),
        (-1234567, "#,##0", "-1,234,567"),
        ("a_x000D_\nb", "General", "a\nb"),
        (True, "General", "True"),
    ],
)
def test_numbers_read_as_the_workbook_shows_them(tmp_path, value, number_format, shown):
    file = workbook(tmp_path / "a.xlsx", {"one": [HEADER, *CELLS]}, B2=(value, number_format))
    assert rows_of(file)[0]["answer"] == shown


@pytest.mark.parametrize(
    ("value", "number_format", "message"),
    [
        (date(2020, 1, 2), "d-mmm", "sheet one, row 2: cell B2 is a date"),
        (0.5, "# ?/?", "cell B2 is a number in the format"),
        ("#N/A", "General", "cell B2 holds the error #N/A"),
        ("=1+1", "General", "cell B2 is a formula with no stored value"),
    ],
)
def test_cells_that_are_not_text_name_the_cause(tmp_path, value, number_format, message):
    with pytest.raises(UserError, match=message):
        rows_of(workbook(tmp_path / "a.xlsx", {"one": [HEADER, *CELLS]}, B2=(value, number_format)))


def test_a_superscript_is_not_flattened(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:  # it stores text as Excel does
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *CELLS]):
            sheet.write_row(number, 0, row)
        sheet.write_rich_string("B2", "H", book.add_format({"font_script": 2}), "2", "O")
        sheet.write_rich_string("B3", "10", book.add_format({"font_script": 1}), "3")
    with pytest.raises(UserError, match="cell B3 has a superscript"):
        rows_of(tmp_path / "a.xlsx")


def test_a_file_that_is_no_workbook(tmp_path):
    with pytest.raises(UserError, match="not an xlsx workbook"):
        rows_of(written(tmp_path / "a.xlsx", CLEAN))


@pytest.mark.parametrize("content", ["\n".join(map(json.dumps, ROWS)), json.dumps({"version": 1, "data": ROWS})])
def test_json_as_libraries_write_it(tmp_path, content):
    assert rows_of(written(tmp_path / "a.json", content)) == ROWS


def test_whole_numbers_that_pandas_made_floats(tmp_path):
    table = pl.DataFrame(ROWS).with_columns(answer=pl.Series([8.0, 2.25, 1969.0]))
    table.write_parquet(tmp_path / "a.parquet")
    assert [row["answer"] for row in rows_of(tmp_path / "a.parquet")] == ["8", "2.25", "1969"]


@pytest.mark.parametrize(("name", "content"), [("a.csv", CLEAN), ("a.jsonl", "\n".join(map(json.dumps, ROWS)))])
def test_a_dataset_of_text_files_keeps_its_text(tmp_path, name, content):
    (tmp_path / "dataset").mkdir()
    written(tmp_path / "dataset" / name, content)
    assert rows_of(tmp_path / "dataset") == ROWS
    with pytest.raises(UserError, match=r"no split dev\. It has train"):
        pool_of(tmp_path / "dataset", dataset_split="dev")


@pytest.mark.parametrize("saved", [True, False], ids=["save_to_disk", "parquet"])
def test_a_dataset_with_class_labels_and_nested_fields(tmp_path, saved):
    rows = [{"item": {"stem": f"Q{n}?"}, "choices": ["x", "y"], "answer": 1, "picture": b"\0"} for n in range(30)]
    dataset = datasets.Dataset.from_list(rows).cast_column("answer", datasets.ClassLabel(names=["A", "B"]))
    dataset.save_to_disk(tmp_path / "d") if saved else dataset.to_parquet(tmp_path / "d/test.parquet")
    pool, _ = pool_of(tmp_path / "d", columns="question=item.stem")
    assert pool["answer", "wrong"].rows() == [("y", "x")] * 30
    with pytest.raises(UserError, match=r"has no question\. It has .*item"):
        pool_of(tmp_path / "d")


@pytest.mark.parametrize(
    "columns",
    [
        "question=Die Frage, bitte,answer=Key,choices=A+B+C",
        {"question": "die frage, bitte", "answer": "key", "choices": ["A", "B", "C"]},
    ],
)
def test_other_column_names(tmp_path, columns):
    lines = ["Die Frage, bitte;A;B;C;Key;answer", *(f"Q{n}?;007;NA;{'z' * (n % 2)};a;unused" for n in range(30))]
    pool, _ = pool_of(written(tmp_path / "a.csv", "\n".join(lines)), columns=columns, shuffle_choices="never")
    assert set(pool["answer"]) == {"007"}
    assert set(pool["choices"].list.join("|")) == {"007|NA", "007|NA|z"}


def test_a_column_can_be_ignored(tmp_path):
    file = written(tmp_path / "a.csv", CLEAN.replace("aliases", "choices"))
    assert pool_of(file, columns="choices=")[0]["choices"].to_list() == [[]] * 3


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("question=prompt", r"(?s)needs a header with the columns prompt, answer\. It has: question, answer.*columns="),
        ("aliases=synonyms", "line 2 has no synonyms"),
        ("prompt=question", "'question', 'answer', 'wrong'"),
        ("prompt", "ours=theirs"),
        ("answer=", "answer needs a column"),
    ],
)
def test_a_bad_mapping_names_the_cause(tmp_path, columns, message):
    with pytest.raises(UserError, match=message):
        pool_of(written(tmp_path / "a.csv", CLEAN), columns=parse_settings({"columns": columns}).columns)


def test_repeats_that_differ_in_punctuation_never_reach_another_split(tmp_path):
    extra = "Bond’s number ?,007,006,,test\nOne and a  “half”,1.5,2,,test\nOne and a half-pint?,1.5,2,,test\n"
    pool, dropped = pool_of(written(tmp_path / "a.csv", CLEAN + extra))
    assert (len(pool), len(dropped)) == (4, 2)


def test_too_many_rows_or_bytes_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(UserError, match="limit of 200 MB"):
        pool_of(tmp_path / "huge.csv")
    (tmp_path / "d").mkdir()
    pl.DataFrame(ROWS).write_parquet(tmp_path / "d/a.parquet")
    files = [written(tmp_path / "a.csv", CLEAN), workbook(tmp_path / "a.xlsx", {"one": [HEADER, *CELLS]})]
    for source in (*files, tmp_path / "d/a.parquet", tmp_path / "d"):
        monkeypatch.setattr(limits, "MAX_ROWS", 3)
        assert len(rows_of(source)) == 3
        monkeypatch.setattr(limits, "MAX_ROWS", 2)
        with pytest.raises(UserError, match="limit of 2 rows"):
            pool_of(source)
