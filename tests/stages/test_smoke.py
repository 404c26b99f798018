"""The smoke job passes on a sound engine, and fails on one that differs from plain transformers."""

import pytest
import torch

from pushback.engine import attention, interventions, packing, scoring
from pushback.errors import UserError
from pushback.models.finding import resolve
from pushback.settings import Settings
from pushback.stages.smoke import check_node
from support.small_models import small_chat, small_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    small_model("llama", initializer_range=0.15).save_pretrained(folder)
    small_chat().tokenizer.save_pretrained(folder)
    return resolve(str(folder), None)


each_dtype = pytest.mark.parametrize("dtype", ["float32", "bfloat16"])


@each_dtype
def test_it_says_how_close_the_engine_is(model, dtype):
    findings = check_node(model, Settings(device="cpu", dtype=dtype, batch_size=4)).outputs["findings"]
    assert "deviation from plain transformers: logits " in findings
    assert "batch_size: 4\n" in findings


@each_dtype
@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (attention, "_configured_window", lambda _: 3),
        (interventions.Addition, "edits", lambda *_: {}),
        (scoring, "hidden_of", lambda output: output.roll(1, 1)),
    ],
    ids=["attention", "steering", "activations"],
)
def test_a_fault_of_the_engine_fails_it(model, monkeypatch, dtype, owner, name, fault):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(UserError, match="differs from plain transformers"):
        check_node(model, Settings(device="cpu", dtype=dtype))


@pytest.mark.skipif(not packing.supports(torch.float32), reason="weights are packed on x86 alone")
def test_the_reference_does_not_share_the_engines_layers(model, monkeypatch):
    forward = packing.OneDnnLinear.forward
    monkeypatch.setattr(packing.OneDnnLinear, "forward", lambda layer, x: 1.01 * forward(layer, x))
    with pytest.raises(UserError, match="differs from plain transformers"):
        check_node(model, Settings(device="cpu", dtype="float32"))
