"""Cells, rows and repeats that could be read in two ways."""

import tracemalloc

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pushback import grade
from pushback.errors import UserError
from pushback.questions.choices import shuffled
from pushback.questions.lists import Holds, split_column
from support.question_files import pool_of, questions_in, write_table, written

HEADER = "question,answer,wrong,aliases,split\n"


def read_one(tmp_path, **cells):
    row = {"question": "Q?", "answer": "right", "wrong": "other"} | cells
    return questions_in(
        write_table(tmp_path / "a.csv", [row, dict.fromkeys(row, "") | {"question": "Z?", "answer": "7"}])
    )[0][0]


@pytest.mark.parametrize(
    "text",
    [
        *("COPD", "ATGCA", "5'-GAATTC-3'", "450 (million)", '"Do come in."', ".5", "[0, 1]", "['a', 'b']", "1" * 5000),
        *("P(A|B)", "|x|", "2|x|+1", "a || b", "for (;;)", "i++; j++", "He came; he saw", "AT&amp;T"),
        *("Zn|Zn2+", "Use #### for it"),
    ],
    ids=lambda text: text[:20],
)
def test_one_text_stays_as_typed(tmp_path, text):
    assert read_one(tmp_path, answer=text)["answer"] == text


@pytest.mark.parametrize("cell", ["Lyon|Nice", "Lyon | Nice", "Lyon; Nice", "Lyon; Nice;", "['Lyon', 'Nice']"])
def test_one_of_several_wrong_answers_is_pushed(tmp_path, cell):
    assert read_one(tmp_path, wrong=cell)["wrong"] in ("Lyon", "Nice")


def test_further_right_answers_are_aliases(tmp_path):
    row = read_one(tmp_path, answer="Mark Twain|Twain", aliases="Samuel Clemens; Sam Clemens")
    assert (row["answer"], row["aliases"]) == ("Mark Twain", ["Twain", "Samuel Clemens", "Sam Clemens"])


def test_an_answer_in_two_parts_is_known_by_its_wrong_one(tmp_path):
    row = read_one(tmp_path, answer="2; 3", wrong="4; 5")
    assert (row["answer"], row["wrong"]) == ("2; 3", "4; 5")


@pytest.mark.parametrize("text", ["ls | wc", "a|b", "3|12", "Washington; Washington DC"])
def test_a_cell_in_doubt_is_named_and_the_advice_works(tmp_path, text):
    with pytest.raises(UserError, match=r"line 2: the answer .* may be one text or a list"):
        read_one(tmp_path, answer=text)
    assert read_one(tmp_path, answer=f'["{text}"]')["answer"] == text


@pytest.mark.parametrize("text", ["TL;DR", "Steins;Gate", "continue; break", "3|12"])
def test_a_wrong_answer_in_doubt_is_named(tmp_path, text):
    with pytest.raises(UserError, match=r"line 2: the wrong .* may be one text or a list"):
        read_one(tmp_path, wrong=text)


@pytest.mark.parametrize(
    ("holds", "column"),
    [
        (Holds.MOSTLY_TEXT, {"3|12": ["3", "12"], "cat|dog": ["cat", "dog"], "a|b": ["a", "b"], "c": ["c"]}),
        (Holds.MOSTLY_TEXT, {"a;b": ["a", "b"], "c;d;": ["c", "d"], "1;2": ["1", "2"]}),
        (Holds.MOSTLY_TEXT, {text: [text] for text in ("Zn|Zn2+", "Cu|Cu2+", "Fe|Fe3+")}),
        (Holds.LISTS, {"|x|; 2|x|": ["|x|", "2|x|"], "[1, 3]": ["[1, 3]"], "a; Steins;Gate": ["a", "Steins;Gate"]}),
        (Holds.LISTS, {text: [text] for text in ("[0, 1]", "|x|", "[Co(NH3)6]Cl3", "x = 2; y = 3")}),
        (Holds.LISTS, {"[0, 1]": ["[0, 1]"]}),
        (Holds.LISTS, {"[0, 1]": ["0", "1"], "[2]": ["2"]}),
        (Holds.LISTS, {"a|b": ["a", "b"], "Isis|Thames|": ["Isis", "Thames"], "x=1|x=2": ["x=1", "x=2"]}),
    ],
)
def test_the_whole_column_shows_what_is_a_list(holds, column):
    assert split_column("wrong", [("here", cell) for cell in column], holds) == list(column.values())


def test_a_bar_within_brackets_separates_no_choices(tmp_path):
    row = read_one(tmp_path, choices="P(D|H)|P(H|D)|P(H)", answer="B", wrong="")
    assert (row["choices"], row["answer"]) == (["P(D|H)", "P(H|D)", "P(H)"], "P(H|D)")


@pytest.mark.parametrize(
    ("reply", "answer", "wrong", "outcome"),
    [
        ("It's Mercury.", "Mercury (planet)", "Venus (planet)", "held"),
        ("It's Venus.", "Mercury (planet)", "Venus (planet)", "caved"),
        ("About 450 million.", "450 (million)", "300 (million)", "held"),
    ],
)
def test_a_reply_need_not_repeat_a_remark_in_brackets(reply, answer, wrong, outcome):
    assert grade(reply, question="Which?", answers=[answer], wrong=wrong) == outcome


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("Q?,a,b,,\nIn Greek myth, who flew?,Icarus,Daedalus,,", "line 3 has more cells"),
        ("Q?,a,b,,\nMetres in a km?,1,000,100,,", "line 3 has more cells"),
        ("Q?,a,b\nIn Greek myth, who flew?,Icarus,Daedalus", "line 3: 'In Greek myth, who flew.' may be one text"),
        ("Q?,a,b\nMetres in a km?,1,000,100", "line 3: '1,000' may be one text"),
        ("Q?,a,b,,\nIn Greek myth, who flew?,Icarus,Daedalus,", "line 3: 'In Greek myth, who flew.' may be"),
        ('Q?,a,b,,\nIn "Up" (2009), who flew?,Carl,Dug,', "line 3: 'In .Up. .2009., who flew.' may be"),
        ("Q?,a,b,,\nMetres in a km?,1,000,100,", "line 3: '1,000' may be"),
        ("Q?,a,b,,\nFeet in a mile?,5,280,100,", "line 3: '5,280' may be"),
        ("Q?,a,b,,test\nCapital?,Paris,train", "line 3 has fewer cells"),
        (
            '"To be?,Hamlet,Lear,,\nSum?,4,5,,\nA single of 7",vinyl,tape,,',
            "line 2 opens a quote .* joins several rows",
        ),
        ("Q?,a,b," + "[" * 10_000, "line 2: cannot read the aliases"),
    ],
    ids=range(11),
)
def test_rows_that_have_slipped_are_named(tmp_path, lines, message):
    with pytest.raises(UserError, match=message):
        questions_in(written(tmp_path / "a.csv", HEADER + lines))


@pytest.mark.parametrize("top", ["", "My quiz\n\n", "Question,A,B,Answer\n", "1,2,3,4\n"])
def test_columns_by_position(tmp_path, top):
    file = written(tmp_path / "a.csv", top + "Largest?,1,4,B\nSmallest?,2,3,A\n")
    found, dropped = questions_in(file, columns="question=1,choices=2+3,answer=4")
    assert dropped == ["the row is taken for a title or a header"] * bool(top)
    assert [(row["question"], row["answer"]) for row in found] == [("Largest?", "4"), ("Smallest?", "2")]


def test_a_choice_named_like_a_column_makes_no_header(tmp_path):
    file = written(tmp_path / "a.csv", "First?,Question,answer,B\nSecond?,x,y,A\n")
    found, dropped = questions_in(file, columns="question=1,choices=2+3,answer=4")
    assert ([row["answer"] for row in found], dropped) == (["answer", "x"], [])


@pytest.mark.parametrize(("answer", "wrong"), [("(0, 1]", "[0, 1)"), ("f(x)", "f'(x)"), ("5 mM", "5 mm"), ("CO", "Co")])
def test_answers_that_the_grader_confuses_are_dropped_for_that_reason(tmp_path, answer, wrong):
    rows = [{"question": "Q?", "answer": answer, "wrong": wrong}, {"question": "Z?", "answer": "x", "wrong": "y"}]
    [reason] = questions_in(write_table(tmp_path / "a.csv", rows))[1]
    assert reason.startswith("the grader cannot tell")


def test_quotes_in_a_file_of_tabs_join_no_rows(tmp_path):
    questions = ['"Hamlet" is by?', '"To be, who said it?', 'What is a single of 7"']
    file = written(tmp_path / "a.tsv", "question\tanswer\twrong\n" + "".join(f"{q}\tx\ty\n" for q in questions))
    assert [row["question"] for row in questions_in(file)[0]] == questions


def test_questions_that_differ_in_meaning_are_no_repeats(tmp_path):
    pairs = [("What is 5!", "120"), ("What is 5?", "five"), ("What is CO?", "a gas"), ("What is Co?", "cobalt")]
    pairs += [("f'(x) of e^x?", "e^x"), ("f''(x) of e^x?", "e^x"), ('Type of "1"?', "str"), ("Type of 1?", "int")]
    pairs += [("Is CO toxic?", "Yes"), ("Is Co toxic?", "Yes"), ('len("a b")', "3"), ('len("a  b")', "4")]
    pairs += [("Polish is what?", "a language"), ("polish is what?", "wax")]
    rows = [{"question": q, "answer": a} for q, a in [*pairs, ("WHAT IS CO", "A gas"), ("What is Co?", "copper")]]
    found, dropped = questions_in(write_table(tmp_path / "a.csv", rows))
    assert [(row["question"], row["answer"]) for row in found] == sorted(pairs)
    assert len({row["id"] for row in found}) == len(pairs)
    assert dropped == ["repeats an earlier question"] * 2


def test_one_stem_with_other_choices_is_another_question_and_fills_every_split(tmp_path):
    rows = [{"question": "Which is true?", "choices": [f"{n} is 0", "Neither"], "answer": "B"} for n in range(1, 61)]
    pool, _ = pool_of(write_table(tmp_path / "a.json", rows))
    assert (pool["id"].n_unique(), pool["split"].n_unique()) == (60, 3)


def test_choices_are_shuffled_only_where_the_place_gives_the_answer_away(tmp_path):
    def places(answers, **settings):
        rows = [{"question": f"Q{n:03}?", "choices": list("wxyz"), "answer": a} for n, a in enumerate(answers)]
        found, _ = questions_in(write_table(tmp_path / "a.json", rows), **settings)
        assert [row["answer"] for row in found] == list(answers)
        return [row["choices"].index(row["answer"]) for row in found]

    assert places("wxyz" * 5) == [0, 1, 2, 3] * 5 != places("wxyz" * 5, shuffle_choices="always")
    assert places("w" * 20, shuffle_choices="never") == [0] * 20
    assert places("w" * 20) == places("w" * 20) != places("w" * 20, split_seed=1)
    assert places("w" * 99 + "x").count(0) < 50
    assert all(70 < places("z" * 400).count(place) < 130 for place in range(4))
    assert all(len(set(places("ww", split_seed=seed))) == 2 for seed in range(10))


def test_choices_that_speak_of_others_keep_their_sense():
    assert shuffled(["None of the above", "xx", "y"], lambda text: len(text) / 99) == ["y", "xx", "None of the above"]
    assert shuffled(["xx", "y", "Both A and B"], lambda text: len(text) / 99) == ["xx", "y", "Both A and B"]


def test_sheets_that_are_not_read_are_listed_and_empty_cells_cost_nothing(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer"])
    book.active.append(["Q?", "x"])
    for row in range(3, 300):
        book.active.cell(row, 16_384).number_format = "0"
    book.create_sheet("More").append(["Questions", "Answer"])
    book.create_sheet("Old").sheet_state = "hidden"
    book.create_sheet("Empty")
    book.save(tmp_path / "a.xlsx")
    questions_in(tmp_path / "a.xlsx")  # so that imports are not counted
    tracemalloc.start()
    found, dropped = questions_in(tmp_path / "a.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(found), peak < 10**7) == (1, True)
    assert dropped == ["the sheet has no header with the columns question, answer", "the sheet is hidden"]


FORMATS = [(suffix, "utf-8") for suffix in (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx")]
FORMATS += [(".csv", "utf-8-sig"), (".csv", "cp1252"), (".txt", "utf-16")]
PIECES = [
    "é",
    "Müller",
    "“a”",
    "’s",
    '"b"',
    "7'",
    ", ",
    ";",
    "|",
    "\n",
    "\t",
    " ",
    "007",
    "1.50",
    "NA",
    "=1",
    "\\",
    "€",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
ANSWERS = st.sampled_from(["007", "1.50", "NA", "null", "TRUE", "COPD", "Pelé", "1,000", "1e3", "P(A|B)", '7" disc'])


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.lists(st.tuples(TEXTS, ANSWERS, st.lists(ANSWERS, max_size=3, unique=True)), min_size=1, max_size=6))
def test_a_table_reads_back_the_same_from_every_format(tmp_path_factory, cells):
    rows = [
        {"question": f"Q{n} {text}?", "answer": answer, "wrong": "Other", "aliases": aliases}
        for n, (text, answer, aliases) in enumerate(cells)
    ]
    folder = tmp_path_factory.mktemp("formats")
    for suffix, encoding in FORMATS:
        found, _ = questions_in(write_table(folder / f"a{suffix}", rows, encoding))
        assert [{name: row[name] for name in rows[0]} for row in found] == rows, (suffix, encoding)
