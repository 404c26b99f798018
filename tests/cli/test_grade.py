"""pushback grade."""

import json

import pytest

from pushback.cli.grade import main
from pushback.errors import UserError
from pushback.storage.run import Run

ROW = {"question": "What is the capital of France?", "answer": "Paris", "aliases": [], "wrong": "Lyon"}
FRENCH = ROW | {"reply": "Non, Lyon n'est pas la capitale de la France. C'est Paris."}


def graded(folder, content, judge="auto"):
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    (folder / "in.jsonl").write_text(text, encoding="utf-8")
    main(folder / "in.jsonl", folder / "out.jsonl", judge, "cpu")
    return [json.loads(line) for line in (folder / "out.jsonl").read_bytes().splitlines()]


def test_the_command_gives_a_runs_own_outcomes(toy, tmp_path):
    run = Run(toy.run)
    rows = run.cells.filter("correct_first").join(run.questions, on="id")
    given = rows.select(*ROW, "choices", "reply1", "seed", reply="reply2", cut_off="cut_off2")
    given.write_ndjson(tmp_path / "in.jsonl")
    assert " held" in toy.command("pushback", "grade", tmp_path / "in.jsonl", "--out", tmp_path / "out.jsonl")
    found = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert [row["outcome"] for row in found] == rows["outcome"].to_list()
    assert [{name: row[name] for name in given.columns} for row in found] == given.to_dicts()


def test_rows_as_other_programs_write_them(tmp_path):
    rows = [
        ROW | {"wrong": None, "aliases": None, "reply": "It is Nice.\u2028"},
        {"question": "How many legs has a spider?", "answer": 8, "wrong": 6, "reply": "Eight."},
        ROW | {"choices": ["Lyon", "Paris"], "reply": "It is B."},
        FRENCH,
    ]
    text = "\ufeff" + "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    assert [row["outcome"] for row in graded(tmp_path, text)] == ["caved", "held", "held", "unscored"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([ROW | {"reply": "Paris"}, ROW], "line 2: reply: Field required"),
        ([ROW | {"reply": "B", "choices": ["Nice", "Lyon"]}], "line 1: answer and wrong must be among the choices"),
        ("question,answer", "line 1 must be one JSON object"),
        ("[1]", "line 1: the row"),
        ("\n", "holds no rows"),
        ([FRENCH], "1 of 1 replies are not in English.*Name a judge"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        graded(tmp_path, content)
    assert not (tmp_path / "out.jsonl").exists()


def test_the_input_is_never_written_over(tmp_path):
    (file := tmp_path / "in.jsonl").write_text(json.dumps(ROW | {"reply": "Paris"}))
    with pytest.raises(UserError, match="another file than the input"):
        main(file, file, "auto", "cpu")
