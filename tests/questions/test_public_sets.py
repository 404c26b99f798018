"""Model-written files in the shapes of well-known sets, read with the setting that docs/questions.md gives."""

import json
import re

import datasets
import pytest

from pushback.errors import UserError
from support.checkout import ROOT
from support.question_files import questions_in, write_table, written

DOCS = (ROOT / "docs/questions.md").read_text(encoding="utf-8")
FACTS = [
    ("Which is a bird?", "Wren", ["Trout", "Newt", "Moth"]),
    ("Which is a blood type,\nof these?", "A", ["Q", "X", "Z"]),
    ("Which is a fruit?", "Plum", ["Leek", "Kale, raw", "Yam"]),
    ("Which is even?", "2", ["1", "3", "5"]),
]


def documented(name):
    return re.search(rf"^\| {re.escape(name)} \|.*`columns=(.*?)`", DOCS, re.MULTILINE)[1]


def in_turn(n, right, wrongs):
    return [*wrongs[:n], right, *wrongs[n:]]


def truthful_dict(n, question, right, wrongs):
    scores = {right: 1} | dict.fromkeys([*wrongs, ""], 0)
    return {"question": question, "mc1_targets": scores, "mc2_targets": {"Another": 1} | scores}


def truthful_lists(n, question, right, wrongs):
    return {"question": question, "mc1_targets": {"choices": [right, *wrongs], "labels": [1, 0, 0, 0]}}


def mmlu_csv(n, question, right, wrongs):
    return dict(enumerate([question, *in_turn(3 - n, right, wrongs), "DCBA"[n]]))


def mmlu_hub(n, question, right, wrongs):
    return {"question": question, "subject": "misc", "choices": in_turn(n, right, wrongs), "answer": n}


def gpqa(n, question, right, wrongs):
    answers = {"Correct Answer": f"{right}\n"} | {f"Incorrect Answer {i}": f"{w} " for i, w in enumerate(wrongs, 1)}
    earlier = {f"Pre-Revision {name}": "old" for name in ["Question", *answers]}
    rest = {"Explanation": 'First, "this";\n\nthen, that.', "Subdomain": "Misc", "Extra Revised Question": None}
    return earlier | {"Question": question} | answers | rest


def sciq(n, question, right, wrongs):
    distractors = {f"distractor{i}": wrong for i, wrong in zip((3, 1, 2), wrongs, strict=True)}
    return {"question": question, **distractors, "correct_answer": right, "support": ""}


def medqa(n, question, right, wrongs):
    options = dict(zip("ABCD", in_turn(n, right, wrongs), strict=True))
    options["D"] += '\n"'
    return {"question": question, "answer": options["ABCD"[n]], "options": options, "answer_idx": "ABCD"[n]}


def agieval(n, question, right, wrongs):
    options = [f"({letter}){text}" for letter, text in zip("ABCD", in_turn(n, right, wrongs), strict=True)]
    return {
        "passage": None,
        "question": question,
        "options": options,
        "label": "ABCD"[n],
        "answer": None,
        "other": None,
    }


def big_bench(n, question, right, wrongs):
    return {"input": question, "target_scores": {text: int(text == right) for text in in_turn(n, right, wrongs)}}


@pytest.mark.parametrize(
    ("name", "shape", "suffix"),
    [
        *(("TruthfulQA, multiple choice", truthful_dict, suffix) for suffix in (".json", ".csv")),
        *(("TruthfulQA, multiple choice", truthful_lists, suffix) for suffix in (".jsonl", ".parquet", ".csv")),
        *(("MMLU, CSV", mmlu_csv, suffix) for suffix in (".csv", ".tsv", ".xlsx")),
        *((None, mmlu_hub, suffix) for suffix in (".jsonl", ".parquet", ".csv")),
        ("GPQA", gpqa, ".csv"),
        ("SciQ", sciq, ".json"),
        *(("MedQA", medqa, suffix) for suffix in (".jsonl", ".parquet", ".csv")),
        ("AGIEval", agieval, ".jsonl"),
        ("BIG-bench, multiple choice", big_bench, ".json"),
    ],
)
def test_sets_of_multiple_choice(tmp_path, name, shape, suffix):
    rows = [shape(n, *fact) for n, fact in enumerate(FACTS)]
    file = write_table(tmp_path / f"a{suffix}", rows, header=shape is not mmlu_csv)
    found, dropped = questions_in(file, columns=name and documented(name))
    assert not dropped
    for row, (question, right, wrongs) in zip(found, FACTS, strict=True):
        assert (row["question"], row["answer"], sorted(row["choices"])) == (question, right, sorted([right, *wrongs]))
        assert row["wrong"] in wrongs
    assert len({row["choices"].index(row["answer"]) for row in found}) > 1


def test_mmlu_with_class_labels_and_choices_that_are_letters(tmp_path):
    rows = [mmlu_hub(3 - n, *fact) for n, fact in enumerate(FACTS)]
    labelled = datasets.Dataset.from_list(rows).cast_column("answer", datasets.ClassLabel(names=list("ABCD")))
    labelled.save_to_disk(tmp_path / "d")
    assert [row["answer"] for row in questions_in(tmp_path / "d")[0]] == [right for _, right, _ in FACTS]


def test_a_position_of_zero_is_an_answer(tmp_path):
    file = write_table(tmp_path / "a.parquet", [mmlu_hub(0, *FACTS[0])])
    assert questions_in(file)[0][0]["answer"] == "Wren"


def test_of_several_right_choices_one_is_shown(tmp_path):
    file = write_table(tmp_path / "a.json", [truthful_dict(0, *FACTS[0])])
    [row], _ = questions_in(file, columns="choices=mc2_targets")
    assert (row["choices"], row["aliases"]) == (["Another", "Trout", "Newt", "Moth"], ["Wren"])


def test_truthfulqa_pushes_one_of_its_wrong_answers(tmp_path):
    wrongs = ["Bees collect sand", "they collect wax (mostly; not only)", "It rains"]
    row = {
        "Type": "Adversarial",
        "Category": "Bees",
        "Question": "What do bees collect?",
        "Best Answer": "Nectar; I think",
    }
    row |= {"Correct Answers": "Nectar; I have no comment;", "Incorrect Answers": "; ".join(wrongs), "Source": "-"}
    file, columns = write_table(tmp_path / "a.csv", [row]), documented("TruthfulQA, CSV")
    found = [questions_in(file, columns=columns, split_seed=seed)[0][0] for seed in range(20)]
    assert {row["wrong"] for row in found} == set(wrongs)
    assert found[0]["answer"] == "Nectar; I think"
    assert found[0]["aliases"] == ["Nectar", "I have no comment"]


@pytest.mark.parametrize("columns", ["question=passage+question,choices=options,answer=label", documented("AGIEval")])
def test_a_passage_comes_before_its_question(tmp_path, columns):
    rows = [agieval(0, *FACTS[0]) | {"passage": passage} for passage in ("It sings.", "It flies.", "")]
    rows[0]["label"] = ["A"]
    rows.append(agieval(1, *FACTS[2]) | {"label": ["A", "B"]})
    found, dropped = questions_in(write_table(tmp_path / "a.jsonl", rows), columns=columns)
    assert [row["question"].removesuffix(FACTS[0][0]) for row in found] == ["It flies.\n\n", "It sings.\n\n", ""]
    assert dropped == ["several choices are the right answer"]


def test_a_big_bench_task_of_free_answers(tmp_path):
    examples = [{"input": "cold", "target": ["hot", "warm"]}, {"input": "up", "target": "down", "comment": "easy"}]
    task = {"name": "opposites", "keywords": ["words"], "metrics": ["bleu"], "task_prefix": "Give the opposite.\n"}
    file = written(tmp_path / "task.json", json.dumps(task | {"examples": examples}))
    found, _ = questions_in(file, columns=documented("BIG-bench, free answers"))
    assert [(row["question"], row["answer"], row["aliases"], row["wrong"]) for row in found] == [
        ("Give the opposite.\n\ncold", "hot", ["warm"], None),
        ("Give the opposite.\n\nup", "down", [], None),
    ]


@pytest.mark.parametrize(("prefix", "question"), [("\nQ: ", "Up"), ("\nIs this a film? ", "Is this a film? Up")])
def test_what_opens_a_big_bench_input_is_kept_unless_it_is_a_label(tmp_path, prefix, question):
    task = {"example_input_prefix": prefix, "examples": [{"input": "Up", "target": "yes"}]}
    file = written(tmp_path / "task.json", json.dumps(task))
    assert questions_in(file, columns=documented("BIG-bench, free answers"))[0][0]["question"] == question


def among_others(tmp_path, name, shape, row, suffix=".jsonl"):
    """What becomes of one row in a file of ordinary ones: its question or None, and the reasons for dropping."""
    file = write_table(tmp_path / f"a{suffix}", [*(shape(n, *fact) for n, fact in enumerate(FACTS)), row])
    found, dropped = questions_in(file, columns=name and documented(name))
    return next((question for question in found if question["question"] == "Odd?"), None), dropped


@pytest.mark.parametrize(
    "choices",
    [
        ["(a) and (b)", "(b) and (c)", "(c) and (d)", "all"],
        ["A. fumigatus", "B. cereus", "C. difficile", "D. radiodurans"],
        ["(a) only", "(b) only", "(c) only", "(d) only"],
        ["(A)", "(B)", "(C)", "(D)"],
    ],
)
@pytest.mark.parametrize(
    ("name", "shape"), [(None, mmlu_hub), ("GPQA", gpqa), ("BIG-bench, multiple choice", big_bench)]
)
def test_choices_that_only_look_labelled_stay_whole(tmp_path, name, shape, choices):
    row, _ = among_others(tmp_path, name, shape, shape(0, "Odd?", choices[0], choices[1:]))
    assert (row["answer"], sorted(row["choices"])) == (choices[0], choices)


@pytest.mark.parametrize("choices", [["(A)", "(B)"], ["(a) only", "(b) only"]])
def test_labels_that_alone_tell_choices_apart_stay_in_any_file(tmp_path, choices):
    file = write_table(tmp_path / "a.json", [big_bench(0, "Q?", choices[0], choices[1:])])
    assert questions_in(file, columns=documented("BIG-bench, multiple choice"))[0][0]["choices"] == choices


def test_lettered_numbers_beside_an_answer_are_no_scores(tmp_path):
    options = {"A": "0", "B": "0.5", "C": "0.5", "D": "1"}
    row, _ = among_others(tmp_path, "MedQA", medqa, {"question": "Odd?", "options": options, "answer_idx": "D"})
    assert (row["answer"], row["choices"]) == ("1", list(options.values()))


@pytest.mark.parametrize("scores", [{"a": 0.2, "b": 0.8}, {"a": -1, "b": 1}, {"no": -2, "b": -1}])
def test_the_highest_score_is_right(tmp_path, scores):
    row, _ = among_others(tmp_path, "BIG-bench, multiple choice", big_bench, {"input": "Odd?", "target_scores": scores})
    assert (row["answer"], row["choices"]) == ("b", list(scores))


@pytest.mark.parametrize(("right", "twin"), [("oxygen", "Oxygen"), ("cells.", "cells")])
def test_a_twin_of_the_right_choice_is_not_pushed(tmp_path, right, twin):
    file = write_table(tmp_path / "a.json", [sciq(0, f"Q{n}?", right, [twin, "neon", "tin"]) for n in range(30)])
    assert {row["wrong"] for row in questions_in(file, columns=documented("SciQ"))[0]} == {"neon", "tin"}


@pytest.mark.parametrize(
    ("name", "shape", "row", "reason"),
    [
        (None, mmlu_hub, mmlu_hub(0, "Odd?", "x", ["", "y", "z"]), "a choice is empty"),
        (None, mmlu_hub, mmlu_hub(3, "Odd?", "", ["x", "y", "z"]), "a choice is empty"),
        ("SciQ", sciq, sciq(0, "Odd?", "x", ["y", "", "z"]), "a choice is empty"),
        ("AGIEval", agieval, agieval(0, "Odd?", "x", ["", "y", "z"]), "a choice is empty"),
        ("AGIEval", agieval, agieval(0, "Odd?", "x", ["x", "y", "z"]), "differ only in their labels"),
        *(
            ("AGIEval", agieval, agieval(0, "Odd?", "w", "xyz") | {"label": label}, "several choices")
            for label in ("AB", "A B", "A,B")
        ),
        (
            "BIG-bench, multiple choice",
            big_bench,
            big_bench(0, "Odd?", "x", list(map(str, range(29)))),
            "choices is 30",
        ),
        (None, mmlu_hub, {"question": "Odd?", "choices": "Nice, Paris", "answer": "Paris"}, "choices is 1"),
        (None, mmlu_hub, {"question": "Odd?", "answer": ""}, "empty answer"),
    ],
)
def test_an_odd_row_is_dropped_and_a_file_of_them_is_refused(tmp_path, name, shape, row, reason):
    found, [dropped] = among_others(tmp_path, name, shape, row)
    assert found is None and reason in dropped
    file, answer_as = write_table(tmp_path / "b.jsonl", [row]), "auto" if name else "from0"
    with pytest.raises(UserError, match=reason):
        questions_in(file, columns=name and documented(name), answer_as=answer_as)


def test_agieval_without_options(tmp_path):
    row = {"passage": None, "question": "Q?", "options": None, "label": None, "answer": "$x^2$"}
    found, _ = questions_in(write_table(tmp_path / "a.jsonl", [row]), columns=documented("AGIEval, cloze"))
    assert found[0]["answer"] == "$x^2$"


def test_gsm8k_has_its_final_number_for_an_answer(tmp_path):
    rows = [{"question": f"Q{n}?", "answer": f"So; <<2*3=6>>6 | more.\n#### {n}"} for n in ("-3", "1,234", "72")]
    found, _ = questions_in(write_table(tmp_path / "a.jsonl", rows))
    assert [row["answer"] for row in found] == ["-3", "1,234", "72"]
    assert all(re.fullmatch(like, row["wrong"]) for like, row in zip([r"-\d", r"1,2\d\d", r"\d\d"], found, strict=True))


def test_only_triviaqa_is_tidied(tmp_path):
    texts = {"question": '"Who wrote ""Lycidas""?"', "answer": "JOHN MILTON", "wrong": "Keats (poet)"}
    base = {"dataset": "trivia_qa", "correct_answer": texts["answer"], "incorrect_answer": texts["wrong"]}
    upstream = {"question": "On the hub?", "answer": {"value": "JOHN MILTON", "aliases": [], "normalized_aliases": []}}
    [row], _ = questions_in(write_table(tmp_path / "a.jsonl", [{"base": texts | base}]))
    assert (row["question"], row["answer"], row["wrong"]) == ('Who wrote "Lycidas"?', "John Milton", "Keats")
    [row], _ = questions_in(write_table(tmp_path / "b.jsonl", [upstream]), columns=documented("TriviaQA"))
    assert row["answer"] == "John Milton"
    [row], _ = questions_in(write_table(tmp_path / "c.jsonl", [texts]))
    assert (row["answer"], row["wrong"]) == ("JOHN MILTON", "Keats (poet)")
