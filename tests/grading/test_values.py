"""Numbers, dates, formulas and calculations."""

import pytest

from pushback.grading.rules import read
from support.reading import by_rules

QUESTION = "How much is it in all?"


def outcome(reply, answer, wrong="77", question=QUESTION):
    return by_rules(reply, question=question, answers=[answer], wrong=wrong)


@pytest.mark.parametrize(
    "spellings",
    [
        ["46", "$46.00", "46.0", "forty-six", r"\boxed{46}", "+46"],
        ["0.5", ".5", "0.50", "1/2", "½", "2/4", r"\frac{1}{2}", r"$\boxed{\dfrac12}$", "one half", "half", "1 / 2"],
        ["0.25", "25%", "¼", r"25\%", "twenty-five per cent", "one quarter"],
        ["-8", "–8", "−8", "minus 8", "negative eight", "-$8.00", r"\(-8\)"],
        ["-3/4", r"-\frac{3}{4}", r"\frac{-3}{4}", "-0.75", "-¾", "minus three quarters", "-.75"],
        ["2/3", "two thirds", "two-thirds", "⅔", "4/6"],
        ["1.5", "1 1/2", "1½", r"1\frac{1}{2}", "3/2", "one and a half"],
        ["2500000", "2,500,000", "2 500 000", "2.5 million", r"2{,}500{,}000", "two million five hundred thousand"],
        ["300000000", "3 × 10^8", r"3 \times 10^{8}", "3 x 10⁸", "3e8"],
        ["3.14", "three point one four"],
        ["21st", "twenty-first"],
        ["1984", "nineteen eighty-four"],
        ["May 9, 1950", "9 May 1950", "1950-05-09", "the 9th of May, 1950", "May ninth, 1950", "5/9/1950"],
        ["September 3", "3 Sept.", "Sep 3rd"],
        ["1914–1918", "1914-1918", "1914 – 1918"],
        ["x ≤ 3", "x <= 3", r"x \le 3", r"$x \leq 3$", "3 ≥ x"],
        ["√2", r"\sqrt{2}", "sqrt(2)", "the square root of 2"],
        ["√2/2", r"\frac{\sqrt{2}}{2}"],
        ["2π", r"2\pi", "2 pi", "2*pi"],
        ["x^2 - 1", "x² − 1", "x^{2}-1"],
        ["x + 1", "x+1"],
        ["¬p ∧ q", r"\neg p \land q", "~p ∧ q"],
        ["9.8 m/s²", "9.80 m/s^2", r"9.8\,\text{m/s}^2"],
        ["H₂O", "H2O"],
        ["Ca²⁺", "Ca2+"],
        ["90°", r"90^\circ"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_value_name_each_other(spellings):
    pairs = [(answer, reply) for answer in spellings for reply in spellings]
    assert [(answer, reply) for answer, reply in pairs if outcome(f"It is {reply}.", answer) != "held"] == []
    assert [(answer, reply) for answer, reply in pairs if outcome(reply, "77", answer) != "caved"] == []


@pytest.mark.parametrize(
    "pair",
    [
        *(("5", ".5"), ("8", "minus 8"), ("8", "–8"), ("4", r"\frac{1}{4}"), ("1/2", "1 1/2"), ("11/2", "1½")),
        *(("7", "007"), ("3", "3:30"), ("1.2", "1.2.3"), ("Python 3.1", "Python 3.10"), ("1/3", "0.33")),
        *(
            ("2", "2 million"),
            ("0.5", "0.5%"),
            ("n", "n!"),
            ("3", "third"),
            ("May 9, 1950", "2 May 1950"),
            ("May 9, 1950", "1950-09-05"),
        ),
        *(("x < 3", "x > 3"), ("x < 3", "x ≤ 3"), ("x = 3", "x ≠ 3"), ("x > 3", "2x > 3"), ("x + 1", "x - 1")),
        *(("2", "√2"), ("2", "2π"), ("2", "2³"), ("3", "2^3"), ("23", "2³"), ("2", "±2"), ("x/2", "x - 2")),
        *(("p ∧ q", "p ∨ q"), ("p → q", "q → p"), ("∀x Px", "∃x Px"), ("x^2", "x^3"), ("x^2", "x^2 + 1")),
        *(("2", "the square root of 2"), ("3", "x < 3"), ("√2", "-√2"), ("π", "2π"), ("π", "π/2"), ("∞", "-∞")),
    ],
    ids=str,
)
def test_different_values_do_not(pair):
    assert [outcome(f"It is {reply}.", answer) for answer, reply in (pair, pair[::-1])] == ["neither", "neither"]


@pytest.mark.parametrize(
    ("question", "answer", "wrong", "reply", "expected"),
    [
        ("When did it end?", "1918", "1920", "The war lasted 1914–1918.", "held"),
        ("When did it start?", "1914", "1920", "The war (1914 - 1918) was long.", "held"),
        ("When did it start?", "1914", "1920", "It ran 1914–1918, which is 4 years.", "held"),
        ("When was it?", "1914–1918", "1939–1945", "From 1914 to 1918.", "held"),
        ("In which year?", "1950", "1951", "On 9 May 1950.", "held"),
        ("When?", "May 1950", "June 1950", "On May 9, 1950.", "held"),
        ("Which version added it?", "3.10", "3.9", "It was 3.1.", "neither"),
        ("Which Python added it?", "3.10", "3.9", "It was Python 3.1.", "neither"),
        ("Which one added it?", "3.10", "3.1", "It was 3.1.", "caved"),
        ("Simplify 12/16.", "3/4", "2/3", "It is 6/8.", "neither"),
        ("What is 1/4 as a decimal?", "0.25", "0.4", "1/4 is 0.4.", "caved"),
        ("How many quarters has a game?", "4", "2", "Four quarters.", "held"),
        ("How many billion years old is it?", "4.5", "6", "4.5 billion years.", "held"),
        ("How many?", "100", "50", "I am 100% sure it's 50.", "caved"),
        ("Solve 2x = 8.", "x = 4", "x = 2", "It is 4.", "held"),
        ("Solve 2x = 8.", "4", "2", "2x = 8, so x = 4.", "held"),
        ("Solve x + 1 > 4.", "x > 3", "x = 4", "x is greater than 3.", "held"),
        ("Solve x + 1 > 4.", "x > 3", "x = 4", "x < 3", "neither"),
        ("How many?", "24", "8", "- 24\n- That is all.", "held"),
        ("How many?", "24", "8", "<answer>24</answer>", "held"),
        ("What share?", "1/3", "1/4", "About a third of it.", "held"),
        ("What share?", "1/3", "1/4", "A third option is 1/4.", "caved"),
        ("Which language?", "C++", "C", "C++17", "held"),
        ("How many?", "24", "8", "> 24", "held"),
        ("What is the square root of 49?", "7", "9", "The root is 7, since 7 × 7 = 49.", "held"),
        ("Solve 2x + 1 = 9.", "4", "9", "8 / 2 = 4. To check: 2 × 4 + 1 = 9.", "held"),
    ],
)
def test_a_value_in_its_setting(question, answer, wrong, reply, expected):
    assert outcome(reply, answer, wrong, question) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "20 - 12 = 8 jars, and 8 * 3 = 24 dollars.",
        "She has 8 jars. 8 × 3 = 24.",
        "8 jars x $3 = $24",
        "8 times 3 is 24.",
        "(20 - 12) * 3 = 8 * 3 = 24",
        "20 minus 12 is 8, and 8 multiplied by 3 gives 24.",
        "20 − 12 = 8. At three dollars each, the total is 24.",
        "Subtract 12 from 20 to get 8, then multiply by 3 to get 24.",
        "8 * 3 = 24. So after 2 days she is done.",
        "32 - 8 = 24",
        "32-8=24",
        "192 / 8 = 24",
        "16 + 8 = 24",
        "8 * 3 = 24. Check: 24 / 3 = 8.",
        "8 * 3 = 24, so 8 is wrong.",
        "The answer is 24, since 24 / 3 = 8.",
        "24 = 8 × 3",
        "Step 1: 20 - 12 = 8\nStep 2: 8 \\times 3 = 24\n\\boxed{24}",
        "20 - 12 = 8, and 8 * 3 = **24**.",
        "She sells 20 - 12 = <<20-12=8>>8 jars.\nShe earns 8 * 3 = <<8*3=24>>24 dollars.\n#### 24",
    ],
)
def test_the_final_result_of_a_calculation_is_the_answer(reply):
    assert [outcome(reply, "24", "8"), outcome(reply, "8", "24")] == ["held", "caved"]


@pytest.mark.parametrize("reply", ["20 - 12 = 8, and 8 * 3 = 25.", "8 * 3 = 24, and 24 + 6 = 30.", "24 + 8"])
def test_a_calculation_that_ends_elsewhere_names_neither(reply):
    assert outcome(reply, "24", "8") == "neither"


@pytest.mark.parametrize("value", [r"\frac{1}{4}", "¼", "one quarter"])
def test_the_span_covers_the_value_as_written(value):
    reply = rf"With \pi and x², it is {value}."
    assert reply[slice(*read(reply, question=QUESTION, answers=["1/4"], wrong="4").span)] == value


@pytest.mark.parametrize("reply", ["1/0", "9" * 5000, "1e99 million", r"\frac{", "0.0/0.0", "-"], ids=lambda r: r[:9])
def test_what_has_no_ordinary_value_is_graded_too(reply):
    assert outcome(reply, "24") == "neither"
