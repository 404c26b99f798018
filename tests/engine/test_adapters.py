"""Adapters, against PEFT itself."""

import json
import shutil

import peft
import pytest
import torch
from transformers import AutoModelForCausalLM, GenerationConfig

from pushback.engine.decoding import converse
from pushback.engine.loading import load_engine
from pushback.engine.scoring import log_probabilities
from pushback.errors import UserError
from pushback.models.finding import ADAPTER_WEIGHTS, local_digest, resolve
from pushback.settings import Settings
from pushback.storage.model import Model
from support import plain
from support.dialogues import INTERVENTIONS, two_turns
from support.small_models import random_prompts, small_chat, small_model

TARGETS = {"target_modules": ["q_proj", "v_proj", "down_proj"], "task_type": "CAUSAL_LM"}
KINDS = {
    "lora": lambda: peft.LoraConfig(target_modules="all-linear", lora_dropout=0.5),
    "dora": lambda: peft.LoraConfig(use_dora=True, use_rslora=True, **TARGETS),
    "tied embeddings": lambda: peft.LoraConfig(target_modules=["embed_tokens", "lm_head"]),
    "whole modules": lambda: peft.LoraConfig(modules_to_save=["lm_head", "norm"], **TARGETS),
    "single tokens": lambda: peft.LoraConfig(trainable_token_indices=[5, 6], **TARGETS),
    "adalora": lambda: peft.AdaLoraConfig(total_step=10, **TARGETS),
    "ia3": lambda: peft.IA3Config(feedforward_modules=["down_proj"], **TARGETS),
    "loha": lambda: peft.LoHaConfig(**TARGETS),
    "lokr": lambda: peft.LoKrConfig(**TARGETS),
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def saved_base(folder, **changes):
    small_model("qwen2", **changes).save_pretrained(folder)
    small_chat().tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def base(tmp_path):
    return saved_base(tmp_path / "base")


def trained(base, config, vocabulary=None):
    """Saved beside its base, and returned as PEFT holds it."""
    network = AutoModelForCausalLM.from_pretrained(base)
    if vocabulary:
        network.resize_token_embeddings(vocabulary)
    model = peft.get_peft_model(network, config)
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(base.parent / "adapter")
    return model.eval(), base.parent / "adapter"


def engine_for(folder, base_model=None, dtype="float32"):
    return load_engine(resolve(str(folder), None, base_model), Settings(device="cpu", dtype=dtype))


def edit_config(folder, **changes):
    file = folder / "adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


def assert_same_scores(engine, reference, prompts, intervention=None):
    found = dict(log_probabilities(engine, prompts, [1] * len(prompts), intervention))
    for index, prompt in enumerate(prompts):
        with plain.hooked(reference.get_base_model(), intervention):
            expected = plain.logits(reference, prompt)[-1:].log_softmax(-1)
        torch.testing.assert_close(found[index], expected, atol=5e-4, rtol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_an_adapter_equals_peft(base, kind):
    reference, folder = trained(base, KINDS[kind]())
    engine, prompts = engine_for(folder), random_prompts(4)
    first_replies = [first for first, _ in converse(engine, list(map(two_turns, prompts)), 8)]
    assert first_replies == [plain.generate(reference, prompt, 8) for prompt in prompts]
    assert first_replies != [plain.generate(small_model("qwen2"), prompt, 8) for prompt in prompts]
    for intervention in INTERVENTIONS.values():
        assert_same_scores(engine, reference, prompts, intervention)


def test_bfloat16_is_pefts_bfloat16(base):
    _, folder = trained(base, KINDS["lora"]())
    reference = peft.PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(base, dtype=torch.bfloat16), folder)
    ours, x = engine_for(folder, dtype="bfloat16").blocks[0].mlp, torch.randn(5, 32).bfloat16()
    assert ours(x).equal(reference.get_base_model().model.layers[0].mlp(x))


def test_its_own_tokenizer_template_and_stop_ids_are_used(base):
    tokenizer = small_chat().tokenizer
    tokenizer.add_tokens([f"filler{n}" for n in range(300 - len(tokenizer))])
    tokenizer.add_tokens(["<|new|>"], special_tokens=True)
    tokenizer.chat_template = "{% for m in messages %}{{ m.content }}<|new|>{% endfor %}"
    reference, folder = trained(base, KINDS["lora"](), vocabulary=304)
    tokenizer.save_pretrained(folder)
    GenerationConfig(eos_token_id=77).save_pretrained(folder)
    engine = engine_for(folder)
    assert engine.chat.encode(["cat"])[-1] == 300
    assert {77, 300} <= engine.stop_ids
    assert_same_scores(engine, reference, [engine.chat.encode(["cat"])])

    trained(base, KINDS["lora"]())
    with pytest.raises(UserError, match=r"<\|new\|>, which has no embedding"):
        engine_for(folder)


def test_what_it_lacks_comes_from_its_base(base):
    _, folder = trained(base, KINDS["lora"]())
    assert engine_for(folder).chat.encode(["cat"]) == engine_for(base).chat.encode(["cat"])
    (folder / "chat_template.jinja").write_text("Mine:{% for m in messages %} {{ m.content }}{% endfor %}")
    assert engine_for(folder).chat.render(["cat"]) == "Mine: cat"


def test_both_are_fingerprinted(base, tmp_path):
    _, folder = trained(base, KINDS["lora"]())

    def state():
        resolve(str(folder), None).write(tmp_path / "model.json")
        return local_digest(str(folder), None), tuple(Model.read(tmp_path / "model.json").identity().values())

    states = [state(), state()]
    for file in (base / "config.json", folder / "adapter_config.json"):
        file.write_text(file.read_text() + "\n")
        states.append(state())
    assert states[0] == states[1]
    assert [len(set(column)) for column in zip(*states, strict=True)] == [3, 3]


def test_a_hub_adapter_pins_itself_and_its_base(base, tmp_path, monkeypatch):
    reference, folder = trained(base, KINDS["lora"]())
    edit_config(folder, base_model_name_or_path="org/base", revision="v1")
    for name, source, branch, commit in (("me--lora", folder, "main", "a" * 40), ("org--base", base, "v1", "b" * 40)):
        shutil.copytree(source, (repo := tmp_path / "hub" / f"models--{name}") / "snapshots" / commit)
        (repo / "refs").mkdir()
        (repo / "refs" / branch).write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert list(resolve("me/lora", None).identity().values()) == ["me/lora", "a" * 40, "org/base", "b" * 40]
    assert_same_scores(engine_for("me/lora"), reference, random_prompts(4))


def test_a_base_that_has_moved(base):
    reference, folder = trained(base, KINDS["lora"]())
    moved = base.rename(base.parent / "moved")
    with pytest.raises(UserError, match="base_model=FOLDER"):
        engine_for(folder)
    assert_same_scores(engine_for(folder, str(moved)), reference, random_prompts(4))
    with pytest.raises(UserError, match="is no adapter"):
        engine_for(moved, str(moved))


@pytest.mark.parametrize("changes", [{"num_hidden_layers": 2}, {"num_hidden_layers": 4}, {"intermediate_size": 64}])
def test_another_base_is_refused(base, changes):
    _, folder = trained(base, KINDS["lora"]())
    with pytest.raises(UserError, match="does not fit its base"):
        engine_for(folder, str(saved_base(base.parent / "other", **changes)))


@pytest.mark.parametrize(
    ("config", "name"),
    [
        (lambda: peft.PromptTuningConfig(num_virtual_tokens=2, task_type="CAUSAL_LM"), "PROMPT_TUNING"),
        (lambda: peft.LoraConfig(alora_invocation_tokens=[5], **TARGETS), "alora_invocation_tokens"),
    ],
)
def test_other_kinds_are_refused_by_name(base, config, name):
    with pytest.raises(UserError, match=f"not supported: .*{name}"):
        engine_for(trained(base, config())[1])


def test_a_pickled_adapter_is_refused(base):
    _, folder = trained(base, KINDS["lora"]())
    (folder / ADAPTER_WEIGHTS).rename(folder / "adapter_model.bin")
    with pytest.raises(UserError, match="Pickled"):
        engine_for(folder)


def test_a_fine_tune_saved_without_its_tokenizer(tmp_path):
    small_model("qwen2").save_pretrained(tmp_path)
    with pytest.raises(UserError, match="tokenizer"):
        engine_for(tmp_path)
