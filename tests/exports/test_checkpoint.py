"""Checkpoints with a condition built in, loaded by stock transformers and set beside the reference hooks."""

import peft
import pytest
import torch
from huggingface_hub import metadata_load
from transformers import AutoModelForCausalLM, AutoTokenizer

import pushback
from pushback.cli import export
from pushback.engine.interventions import Ablation, Addition
from pushback.errors import UserError
from pushback.exports.checkpoint import card, recipes
from pushback.exports.checkpoint.saving import save_checkpoint
from pushback.models.finding import resolve
from pushback.storage.digests import digest
from support import plain
from support.checkout import ROOT
from support.small_models import small_chat, small_model

VECTOR, TOKENS = torch.linspace(-2, 3, 32), [5, 6, 7, 90, 41, 200, 17]
ABLATION, ADDITION = Ablation(VECTOR), Addition(VECTOR, 1, -2)
STUDY = ROOT / "tests/stored/format-3/study"


def exported(tmp_path, model, intervention, dtype=torch.float32):
    if model is not None:
        model.save_pretrained(tmp_path / "source")
    source = resolve(str(tmp_path / "source"), None)
    fidelity = save_checkpoint(source, small_chat(), intervention, dtype, tmp_path / "new")
    return AutoModelForCausalLM.from_pretrained(tmp_path / "new", attn_implementation="eager"), fidelity


@pytest.mark.parametrize(
    ("family", "intervention"),
    [(family, ABLATION) for family in ("llama", "qwen2", "qwen3", "mistral", "phi3", "gpt2", "gpt_neox", "granite")]
    + [(family, ABLATION) for family in ("mixtral", "qwen2_moe", "gpt_oss")]
    + [(family, ADDITION) for family in ("llama", "gpt2", "gpt_neox", "granite")],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_the_checkpoint_equals_the_hooks(tmp_path, family, intervention):
    model = small_model(family, **{"residual_multiplier": 0.3} if family == "granite" else {})
    loaded, _ = exported(tmp_path, model, intervention)
    found = plain.logits(loaded, TOKENS)
    assert torch.allclose(found, plain.logits(model, TOKENS, intervention), atol=1e-3)
    assert not torch.allclose(found, plain.logits(model, TOKENS), atol=0.1)


@pytest.mark.parametrize(
    ("family", "intervention", "message"),
    [
        ("gemma2", ABLATION, "gemma2 normalises.*pushback.steer"),
        ("olmo2", ADDITION, "olmo2 normalises.*pushback gguf"),
        ("qwen2", ADDITION, "qwen2 has no bias.*pushback gguf"),
        ("llama", Ablation(VECTOR, within_blocks=False), "Run the workflow again"),
    ],
)
def test_what_cannot_be_built_in_is_refused_by_name(tmp_path, family, intervention, message):
    with pytest.raises(UserError, match=message):
        exported(tmp_path, small_model(family), intervention)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_recipe_that_misses_a_layer_is_caught(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(recipes, "WRITERS", ("down_proj",))
    with pytest.raises(UserError, match="cannot be built into llama"):
        exported(tmp_path, small_model("llama"), ABLATION, dtype)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_bias_that_the_loader_skips_is_caught(tmp_path, monkeypatch, dtype):
    add = recipes._add_mlp_biases
    monkeypatch.setattr(recipes, "_add_mlp_biases", lambda net: (add(net), setattr(net.config, "mlp_bias", False)))
    with pytest.raises(UserError, match="Loaded again"):
        exported(tmp_path, small_model("llama"), Addition(VECTOR, 1, 0.001), dtype)


def test_sixteen_bits_are_checked_in_float32_and_state_their_kl(tmp_path):
    loaded, fidelity = exported(tmp_path, small_model("llama", initializer_range=0.1), ABLATION, torch.bfloat16)
    assert loaded.dtype == torch.bfloat16
    assert fidelity.deviation < 1e-4
    assert 0 < fidelity.kl < 0.01


def test_an_adapter_is_merged_first(tmp_path):
    small_model("qwen2").save_pretrained(tmp_path / "base")
    base = AutoModelForCausalLM.from_pretrained(tmp_path / "base")
    config = peft.LoraConfig(target_modules=["q_proj", "down_proj", "lm_head"], init_lora_weights=False)
    (adapted := peft.get_peft_model(base, config)).save_pretrained(tmp_path / "source", save_embedding_layers=False)
    loaded, _ = exported(tmp_path, None, ABLATION)
    expected = plain.logits(adapted.get_base_model().eval(), TOKENS, ABLATION)
    assert torch.allclose(plain.logits(loaded, TOKENS), expected, atol=1e-3)


def test_the_command_writes_a_whole_model_with_its_card(tmp_path):
    run, folder = pushback.Run(STUDY), tmp_path / "deep/new"
    export.main(STUDY, "ablate", folder, None)
    source, new = (AutoModelForCausalLM.from_pretrained(place) for place in (STUDY / "model", folder))
    prompt = AutoTokenizer.from_pretrained(folder).apply_chat_template([{"role": "user", "content": "what"}])[
        "input_ids"
    ]
    with pushback.steer(source, STUDY / "vector.safetensors"):
        assert torch.allclose(plain.logits(new, prompt), plain.logits(source, prompt), atol=1e-3)
        with pytest.raises(UserError, match="pushback export"):
            source.save_pretrained(tmp_path / "unsteered")
    source.save_pretrained(tmp_path / "unsteered")
    text = (folder / "README.md").read_text(encoding="utf-8")
    for said in (run.model.revision, run.summary.filter(condition="ablate")["verdict"].item(), "discernment", "KL"):
        assert said in text
    assert "chats, first reply" in text
    assert str(ROOT) not in text

    before = digest(folder)
    with pytest.raises(UserError, match="never overwritten"):
        export.main(STUDY, "subtract", folder, None)
    assert digest(folder) == before


@pytest.mark.parametrize(("condition", "message"), [("gated", "no fixed projection"), ("prompt", "this system prompt")])
def test_a_condition_that_is_no_change_of_weights_is_refused(tmp_path, condition, message):
    with pytest.raises(UserError, match=message):
        export.main(STUDY, condition, tmp_path / "new", None)


def test_a_failed_check_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "WRITERS", ())
    with pytest.raises(UserError):
        export.main(STUDY, "ablate", tmp_path / "new", None)
    assert not list(tmp_path.iterdir())


def test_the_card_carries_the_sources_licence(tmp_path):
    _, fidelity = exported(tmp_path, small_model("llama"), None)
    (tmp_path / "source/README.md").write_text("---\nlicense: other\nlicense_name: 'odd`\n\n  # terms'\n---\n")
    (tmp_path / "source/LICENSE.txt").write_text("Terms")
    run = pushback.Run(STUDY)
    run.model = resolve(str(tmp_path / "source"), None)
    card.write_card(run, "base", fidelity, tmp_path / "new")
    assert metadata_load(tmp_path / "new/README.md")["license"] == "other"
    assert (tmp_path / "new/LICENSE.txt").read_text() == "Terms"
    text = (tmp_path / "new/README.md").read_text(encoding="utf-8")
    assert "Licence: `odd # terms`." in text
    assert str(tmp_path) not in text
