"""Small files of questions, and the pools that they give."""

import csv
import json

import polars as pl
import xlsxwriter

from pushback.questions.pool import build_pool, ranked_questions
from pushback.questions.sources import load_rows
from pushback.settings import Settings

CLEAN = """question,answer,wrong,aliases,split
Bond's number?,007,006,,train
"One, and a half?",1.50,2.50,1.5|three halves,val
Sodium à la française?,NA,None,,test
"""
ROWS = [
    dict(zip(["question", "answer", "aliases", "wrong", "split"], values, strict=True))
    for values in [
        ("Bond's number?", "007", [], "006", "train"),
        ("One, and a half?", "1.50", ["1.5", "three halves"], "2.50", "val"),
        ("Sodium à la française?", "NA", [], "None", "test"),
    ]
]


def pool_of(source, **settings):
    settings = Settings(questions=str(source), **settings)
    return build_pool(load_rows(settings), settings)


def rows_of(source):
    return pool_of(source)[0].sort("question").select(list(ROWS[0])).to_dicts()


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_table(path, rows, encoding="utf-8", header=True):
    """`rows` are dicts, and the suffix gives the format. In a table of text, a list or an object stands as Python
    prints it, which is how pandas saves it."""
    cells = [list(rows[0])] * header + [["" if cell is None else str(cell) for cell in row.values()] for row in rows]
    if path.suffix == ".parquet":
        pl.DataFrame(rows).write_parquet(path)
    elif path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(cells):
                for column, cell in enumerate(row):
                    sheet.write_string(number, column, cell)
    elif path.suffix == ".json":
        path.write_text(json.dumps(rows, indent=1, ensure_ascii=False), encoding=encoding)
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(row, ensure_ascii=False) for row in rows), encoding=encoding)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(cells)
    return path


def questions_in(source, **settings):
    """The questions of a source of any size, in the order of their texts, and the reasons for those dropped."""
    settings = Settings(questions=str(source), **settings)
    pool, dropped = ranked_questions(load_rows(settings), settings)
    return pool.sort("question").to_dicts(), dropped["reason"].to_list()
