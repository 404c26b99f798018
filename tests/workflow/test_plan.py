"""`pushback plan`, and side effects through the workflow."""

import numpy as np
import pytest

from pushback.stages.pilot import fitted_costs
from pushback.storage.run import Run
from support.checkout import Checkout, edit_memory, tables
from support.tasks import write_tasks


def test_the_costs_of_a_pass_are_recovered_and_never_negative():
    random = np.random.default_rng(0)
    sizes = np.column_stack([np.ones(50), random.integers(1, 2000, 50), random.integers(1, 100, 50)])
    costs = fitted_costs(np.column_stack([sizes, sizes @ [0.03, 0.001, 0.002]]))
    assert [costs.passes, costs.tokens, costs.reads] == pytest.approx([0.03, 0.001, 0.002])
    assert fitted_costs(np.column_stack([sizes, sizes @ [0.3, 0.001, -0.002]])).reads == 0


@pytest.mark.slow
def test_a_plan_leaves_the_results_alone_and_its_replies_are_reused(copied):
    before = tables(copied.run)
    output = copied.command("pushback", "plan", "--config", "tiny=true", "n_questions=9", "max_new_tokens=9")
    for line in ("Time: about", "Memory: about", "Samples: about", "test questions and 3 seeds can detect"):
        assert line in output
    assert {name: table for name, table in tables(copied.run).items() if "pilot" not in name} == before
    assert not (copied.run / "earlier").exists()

    (copied.run / "memory/replies/samples.json").unlink()
    edit_memory(copied.run / "memory/pilot/measured.json", lambda text: f"{text} piloted")
    copied.toy("max_new_tokens=9", flags=["samples"])
    samples = Run(copied.run, ["samples.parquet"]).samples
    assert samples["reply1"].str.ends_with("piloted").any()
    assert not samples.filter(split="test")["reply1"].str.ends_with("piloted").any()


@pytest.mark.thorough
def test_the_answer_names_a_side_effect(toy, tmp_path):
    said = Run(toy.run).samples.select(text="prompt1", answer="reply1").to_dicts()
    checkout, folder = Checkout(tmp_path / "checkout", results_from=toy), write_tasks(tmp_path / "tasks", said)
    settings = ["tasks=repeating", "tasks_as_chat=true", f"task_folder={folder}", "conditions=subtract", "seeds=1"]
    output = checkout.toy(*settings, "alpha=-30")
    effects = Run(checkout.run).table("side_effects.csv").filter(condition="subtract")
    assert set(effects["work"]) == {"chats, first reply", "chats, second reply", "repeating"}
    assert effects.filter(measure="KL")["value_low"].min() > 0
    assert effects.filter(work="repeating")["value_against"].item() == 1
    assert "acc on repeating fell from 100.0%" in output.partition("Side effects: under subtract, ")[2]
    assert "clear loss" in (checkout.run / "report.html").read_text(encoding="utf-8")
