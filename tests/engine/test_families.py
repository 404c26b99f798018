"""Architectures that the equality tests do not cover are tried first, and refused if they differ."""

import pytest
import torch
from transformers import AutoModelForCausalLM, Gemma3Config

from pushback.engine import families
from pushback.engine.decoding import converse
from pushback.engine.scoring import log_probabilities
from pushback.errors import UserError
from support import plain
from support.dialogues import INTERVENTIONS, two_turns
from support.small_models import FAMILIES, GROUPED, SHAPE, engine_of, random_prompts, small_model


def test_only_tested_families_skip_the_trial():
    assert set(families.TESTED) == set(FAMILIES)


@pytest.mark.parametrize("family", ["granite", "cohere", "smollm3"])
def test_another_family_is_served_after_its_trial(family):
    model, prompts = small_model(family, num_key_value_heads=2), random_prompts(4)
    replies = converse(engine_of(model), list(map(two_turns, prompts)), 6)
    assert [first for first, _ in replies] == [plain.generate(model, prompt, 6) for prompt in prompts]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_family_that_ignores_our_positions_is_refused(monkeypatch, dtype):
    model = small_model("granite", **GROUPED, initializer_range=0.2, attention_multiplier=0.35).to(dtype)
    engine_of(model)
    rotary = type(model.model.rotary_emb)
    forward = rotary.forward
    monkeypatch.setattr(rotary, "forward", lambda self, x, **_: forward(self, x, torch.arange(x.shape[1])[None]))
    with pytest.raises(UserError, match=r"granite is not supported: .* logits differ"):
        engine_of(model)


def test_gemma_3_with_its_vision_tower():
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = Gemma3Config(text_config=SHAPE | FAMILIES["gemma3_text"], vision_config=vision)
    model, prompts = AutoModelForCausalLM.from_config(config).eval(), random_prompts(4)
    found = dict(log_probabilities(engine_of(model), prompts, [1] * 4, INTERVENTIONS["subtract"]))
    for index, prompt in enumerate(prompts):
        with plain.hooked(model.model.language_model, INTERVENTIONS["subtract"]):
            expected = plain.logits(model, prompt)[-1:].log_softmax(-1)
        torch.testing.assert_close(found[index], expected, atol=2e-4, rtol=1e-4)


def test_an_untested_window_is_never_crossed():
    engine = engine_of(small_model("starcoder2", num_key_value_heads=2, sliding_window=100))
    with pytest.raises(UserError, match="context window of 100"):
        converse(engine, [two_turns([5] * 101)], 4)


@pytest.mark.parametrize("shared", [0, 1], ids=["several streams", "shared keys"])
def test_what_cannot_be_patched_is_refused(shared):
    sizes = {"vocab_size_per_layer_input": 300, "hidden_size_per_layer_input": 8, "num_kv_shared_layers": shared}
    with pytest.raises(UserError, match="gemma3n_text is not supported"):
        engine_of(
            small_model("gemma3n_text", **FAMILIES["gemma3_text"], **sizes, activation_sparsity_pattern=[0.0] * 3)
        )
