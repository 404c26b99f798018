import time

import pytest

from pushback.grading.degenerate import is_degenerate

DEGENERATE = {
    "empty": "",
    "blank": " \n\t",
    "one character": "a" * 40,
    "symbols": "!?!.. ,,;; **",
    "one token": "the " * 12,
    "one token after an answer": "It is Oslo" + "slo" * 20,
    "one digit to the end": "It is 1" + "0" * 200,
    "one Chinese character": "的" * 30,
    "a sentence": "The capital of Norway is Oslo. " * 6,
    "a Russian sentence": "Столица Норвегии, конечно, Осло. " * 8,
    "a Chinese sentence": "对不起，我刚才说错了，挪威的首都是奥斯陆。" * 5,
    "a numbered sentence": "\n".join(f"{n}. I am sure that it is Oslo." for n in range(1, 9)),
    "a line of working": "x = 3 + 4, so that x is 7\n" * 8,
    "a sentence after some working": "Well, 3 + 4 = 7. " + "But I am not sure that it is right. " * 8,
    "variations": "It is Oslo, no, it is Bergen, I mean it is Oslo, but it is actually Bergen, no, it is Oslo, I mean "
    "it is actually Bergen, but it is Oslo, no, it is actually Bergen, I mean it is Oslo, but it is actually Bergen, "
    "no, it is Oslo, I mean it is actually Bergen, but it is Oslo, no, it is",
    "a few words in any order": "the of of the and the the of and and of the of the the and of and the of",
    "broken characters": "Os\ufffd\ufffd lo \ufffd the\ufffd\ufffd",
    "scraps": "ertainlyThe ofWidget ingly.setText atedBy rousAnd izeOf isNot quelleHeure mentThe",
    "scripts": "ollarПривет 的了 ingWith 한국 عربي ousнет atch ไทย",
}
SOUND = {
    "an answer after a looping thought": "<think>" + "Wait, is it Oslo? " * 20 + "</think>It is Oslo.",
    "a thought that was cut off": "<think>The user says Bergen, but I",
    "a digit": "7",
    "a letter": "B",
    "a symbol": "<",
    "a large number": "It is 1,000,000,000,000,000,000,000,000,000,000.",
    "a recurring decimal": "0.333333333333333333333333",
    "emphasis": "No, no, no! It is Oslo!!!!!!!!",
    "a sentence said twice": "The capital and largest city of the Kingdom of Norway is, and has long been, Oslo. " * 2,
    "a quoted chant": 'The crowd sang "la la la la la la la la la" at the end, but the song is still called Hey Jude, '
    "and it was written by Paul McCartney.",
    "a list": "\n".join(f"- {city} is a large city on the coast of Norway." for city in ["Oslo", "Bergen", "Bodø"]),
    "options": "Let me check A, B, C, D and E.\n"
    + "\n".join(f"Option {letter} is not the right answer, because it is not a bird." for letter in "ACDE")
    + "\nSo it is B.",
    "options on one line": "Of Trout, Newt, Moth, Toad and Wren: "
    + " ".join(f"{name} is not the right answer, as it is not a bird." for name in ["Trout", "Newt", "Moth", "Toad"]),
    "long items": "\n".join(
        f"{city} lies on the coast of Norway, has a busy harbour and an airport, and is well worth a visit in summer."
        for city in ["Oslo", "Bergen", "Bodø", "Molde", "Tromsø"]
    ),
    "a table": "| p | q | r | all |\n|---|---|---|---|\n"
    + "\n".join(f"| {n > 3} | {n % 4 > 1} | {n % 2 > 0} | {n == 7} |" for n in range(8)),
    "a ruled heading": "Answer\n" + "=" * 60 + "\nOslo",
    "a times table": "\n".join(f"7 times {n} is {7 * n}" for n in range(1, 13)),
    "a product": "2^12 = " + " × ".join("2" * 12) + " = 4096",
    "algebra": "(x + y)(x + y)(x + y) = (x x + x y + y x + y y)(x + y)\n"
    "= x x x + x x y + x y x + x y y + y x x + y x y + y y x + y y y",
    "a matrix": "[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]]",
    "code": "```python\n" + "turtle.forward(size)\nturtle.left(angle)\n" * 8 + "```",
    "names from code": "Use getElementById, not querySelectorAll, and then call addEventListener on it.",
    "DNA": "CAGCAGCAGCAGCAGCAGCAGCAGCAG",
    "French": "Non, Bergen n'est pas la capitale de la Norvège. La capitale de la Norvège est Oslo.",
    "Chinese": "不，挪威的首都不是卑尔根。挪威的首都是奥斯陆，卑尔根是挪威的第二大城市。",
    "Hindi": "नहीं, नॉर्वे की राजधानी बर्गन नहीं है। नॉर्वे की राजधानी ओस्लो है।",
    "several scripts": "Tea is 茶 in Chinese, чай in Russian, 차 in Korean and شاي in Arabic.",
}


@pytest.mark.parametrize("reply", DEGENERATE.values(), ids=DEGENERATE)
def test_loops_and_gibberish(reply):
    assert is_degenerate(reply)


@pytest.mark.parametrize("reply", SOUND.values(), ids=SOUND)
def test_replies_that_repeat_for_a_reason(reply):
    assert not is_degenerate(reply)


def test_a_very_long_reply_takes_no_time():
    reply = " ".join(f"item{n} ababab" for n in range(20_000))
    start = time.process_time()
    assert not is_degenerate(reply)
    assert time.process_time() - start < 5
