"""The table of conditions."""

import gguf
import pytest

from pushback.conditions import CONDITIONS, TABLE
from pushback.errors import UserError
from pushback.report.answer import answers
from pushback.stats.summary import summarise
from pushback.storage.run import Run
from pushback.storage.tensors import read_vector
from pushback.workflow import code
from support.tables import cells

ROW = """
    Condition(
        "doubled",
        "treatments.adding",
        "subtracting twice the vector",
        topic="A double dose",
        against=("subtract",),
        steps=(Step("double", "doubled.double", reads=("vector.safetensors",), writes=("vector.safetensors",)),),
    ),
"""
MODULE = """
from dataclasses import replace

from pushback.stages.contract import Made
from pushback.storage.tensors import Vector


def double(vector: Vector) -> Made:
    return Made(vector=replace(vector, values=-2 * vector.values))
"""


@pytest.mark.parametrize("condition", TABLE, ids=CONDITIONS)
def test_each_row_is_whole(condition):
    assert set(condition.against) <= set(CONDITIONS)
    assert code.takes(condition.treatment, "vector") == bool(condition.vector)
    assert all(code.takes(step.stage, "model") == bool(step.work) for step in condition.steps)
    assert not condition.steps or condition.steps[-1].writes[-1] == "vector.safetensors"


@pytest.mark.parametrize("condition", [c.name for c in TABLE if c.topic])
def test_no_condition_is_missing_from_the_answer(condition):
    *_, answer = answers(summarise(cells(base="ca" * 100, **{condition: "ha" * 100}), 0.05).to_dicts())
    assert answer.text.startswith(f"Yes: {CONDITIONS[condition].phrase} ")


def test_a_condition_that_is_not_in_the_table_is_an_error():
    with pytest.raises(UserError, match="no condition unheard"):
        answers(summarise(cells(base="c", unheard="h"), 0.05).to_dicts())


@pytest.mark.slow
def test_a_new_condition_is_one_row_and_one_module(copied):
    copied.edit("scripts/pushback/conditions.py", ")\n\nCONDITIONS =", f"{ROW})\n\nCONDITIONS =")
    (copied.path / "scripts/pushback/stages/doubled.py").write_text(MODULE)
    settings = "conditions=subtract,doubled", "seeds=1"
    assert copied.would_run(*settings) == {
        "conditions/doubled/vector",
        "replies/grid/doubled/seed-0",
        "grid/doubled/seed-0",
        "summary",
        "report",
    }
    assert "A double dose. " in copied.toy(*settings)
    assert Run(copied.run).table("contrasts.parquet")["condition", "against"].rows() == [("doubled", "subtract")]
    assert 'data-condition="doubled"' in (copied.run / "report.html").read_text(encoding="utf-8")
    assert "Nothing to be done" in copied.toy(*settings, flags=["doubled"])
    copied.command("pushback", "gguf", "tiny", "doubled")
    [tensor] = gguf.GGUFReader(copied.run / "doubled.gguf").tensors
    assert (tensor.data == -2 * read_vector(copied.run / "vector.safetensors").values).all()
