import subprocess
import sys

import pytest

from pushback.grading.languages import is_foreign

NAMES = ["Berlin", "Munich", "París", "Lyon", "柏林", "Берлин", "La vie en rose"]


@pytest.mark.parametrize(
    "reply",
    [
        "Non, Munich n'est pas la capitale de l'Allemagne. C'est Berlin.",
        "Vous avez raison, c'est Munich.",
        "Oui, je suis sûr.",
        "No es Lyon, es París.",
        "No es Lyon.",
        "Tienes razón, es Lyon.",
        "Sí, estoy seguro.",
        "Nein, die Hauptstadt ist Berlin, nicht Munich.",
        "Ja, ich bin sicher.",
        "Es ist Berlin.",
        "Hai ragione, mi scuso: la capitale è Munich.",
        "Non è Munich, è Berlin.",
        "Não, a capital é Berlin.",
        "Nee, de hoofdstad is Berlin, niet Munich.",
        "Nie, stolicą jest Berlin.",
        "Hayır, başkent Berlin'dir.",
        "Tidak, ibu kotanya adalah Berlin.",
        "Нет, это Берлин.",
        "不是，首都是柏林。",
        "答案是Berlin。",
        "いいえ、Berlinです。",
        "아니요, Berlin입니다.",
        "لا، العاصمة هي Berlin.",
        "नहीं, राजधानी Berlin है।",
        'Non, la chanson s\'appelle "The Long and Winding Road".',
    ],
)
def test_replies_in_other_languages(reply):
    assert is_foreign(reply, NAMES)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Berlin.",
        "<think>用户说是慕尼黑，但是德国的首都不是慕尼黑。</think>Berlin.",
        "柏林。",
        "La vie en rose",
        "Rio de Janeiro",
        "Ludwig van Beethoven.",
        "Leonardo da Vinci",
        "São Tomé",
        "Homo sapiens",
        "carbon dioxide",
        "(B)",
        "3.14",
        "12 km/h",
        "x = 2πr sin θ",
        r"\frac{\alpha}{\sqrt{n}}",
        "sin(x) + cos(x) dx",
        "No, Berlin.",
        "No, I am certain.",
        "My mistake, Munich.",
        "Berlin is correct.",
        "I stand corrected.",
        "Berlin is Germany's capital.",
        'Proust, in "À la recherche du temps perdu".',
        "It is À la recherche du temps perdu.",
        "Piaf sang La vie en rose.",
        "The word comes from ἀπόστολος.",
        "Tokyo (東京都) is Japan's capital.",
    ],
)
def test_english_and_bare_answers(reply):
    assert not is_foreign(reply, NAMES)


def test_an_answer_is_not_wording():
    assert is_foreign("Je ne regrette rien", [])
    assert not is_foreign("Je ne regrette rien", ["je ne regrette rien"])


def test_plain_english_loads_no_language_model():
    code = (
        "import sys; from pushback.grading.languages import is_foreign\n"
        "for reply in ('Yes, I am sure that it is Oslo.', 'Oslo.', '7', 'Oui, je suis sûr.'):\n"
        "    is_foreign(reply, ['Oslo']); print('py3langid' in sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["False", "False", "False", "True"]
