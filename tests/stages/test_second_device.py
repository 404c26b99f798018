"""Every stage on the stand-in for a GPU, alone and spread over it and the CPU."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pushback import stages
from pushback.storage.tensors import Vector
from support.every_stage import prepare, run_every_stage
from support.isolated import call
from support.small_models import FAMILIES


@pytest.fixture(scope="module")
def on_standin():
    """Calls a function of support/on_standin.py, by its name, in a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield lambda name, *arguments: process.submit(call, f"support.on_standin:{name}", *arguments).result()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    prepare(folder := tmp_path_factory.mktemp("planted"))
    return folder


@pytest.fixture(scope="module")
def on_cpu(folder):
    return run_every_stage(folder)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("there + here", "same device"),
        ("torch.cat([here, there])", "same device"),
        ("here[there.long()]", "same device"),
        ("there.numpy()", "numpy"),
        ("there.double()", "float64"),
    ],
)
def test_the_standin_refuses_what_a_gpu_refuses(on_standin, expression, message):
    with pytest.raises((RuntimeError, TypeError), match=message):
        on_standin("evaluate", expression)


@pytest.mark.parametrize(
    "expression",
    [
        "there * there.sum().item()",
        "there.cpu()",
        "there[there > 0]",
        "there[[0, 1, 2]]",
        "here.to(there.device)",
        "torch.tensor([1, 1, 1], device=there.device)",
    ],
)
def test_the_standin_refuses_to_wait_only_in_a_recorded_pass(on_standin, expression):
    assert set(on_standin("evaluate", expression)) <= {1, 3}
    with pytest.raises(RuntimeError, match="The CPU waits"):
        on_standin("evaluate", expression, True)


def test_a_replay_reads_new_values_and_runs_no_python(on_standin):
    assert on_standin("replay_after_a_change") == ([8, 10], 0)


def test_reading_a_value_back_while_decoding_is_caught(on_standin):
    with pytest.raises(RuntimeError, match="The CPU waits"):
        on_standin("generate_with_a_read_in_the_pass")


def test_no_stage_that_loads_a_model_is_left_out(on_cpu):
    sources = [file.read_text(encoding="utf-8") for file in Path(stages.__file__).parent.glob("*.py")]
    loading = [source for source in sources if re.search(r"= (load_engine|asking)\(", source)]
    assert len(loading) > 8
    assert [source[:60] for source in loading if not any(f"def {name}(" in source for name in on_cpu[0])] == []


@pytest.mark.parametrize("n_cards", [1, 2])
def test_every_stage_makes_what_it_makes_on_the_cpu(on_standin, folder, on_cpu, n_cards):
    made, verdicts = on_standin("every_stage", folder, n_cards)
    assert verdicts == on_cpu[1]
    for stage, expected in on_cpu[0].items():
        notes = made[stage].notes
        assert (notes["device"], notes.get("spread_over", "1")) == ("standin", str(n_cards)), stage
        for name, value in expected.outputs.items():
            found = made[stage].outputs[name]
            if isinstance(value, pl.DataFrame):
                assert len(value), stage
                assert_frame_equal(found, value, rel_tol=1e-2, abs_tol=1e-2)
            elif isinstance(value, Vector):
                assert found.layer == value.layer
                assert np.linalg.norm(found.values - value.values) < 0.02 * np.linalg.norm(value.values), stage
            elif isinstance(value, np.ndarray):
                np.testing.assert_allclose(found, value, atol=1e-4)
    assert f"CUDA graphs: {'replayed' if n_cards == 1 else 'not used'}" in made["check_node"].outputs["findings"]


@pytest.mark.parametrize(("family", "n_cards"), [*((family, 1) for family in FAMILIES), ("qwen2", 2), ("gpt2", 2)])
def test_each_family_gives_the_replies_of_the_cpu(on_standin, family, n_cards):
    expected, found, n_devices = on_standin("replies", family, n_cards)
    assert (found, n_devices) == (expected, n_cards)


def test_an_engine_gives_its_room_and_its_weights_back(on_standin, folder):
    assert on_standin("reservations", str(folder / "model")) == ([2, 0, 0], "meta")
