"""Loading from a folder. `just test-newest` also runs this on the newest transformers."""

import json
import os

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import Mistral3Config, Mistral3ForConditionalGeneration
from transformers.integrations import hub_kernels

from pushback.engine import networks
from pushback.engine.loading import load_engine
from pushback.engine.scoring import log_probabilities
from pushback.models.finding import resolve
from pushback.settings import Settings
from pushback.stages.smoke import check_node
from support import plain
from support.small_models import GROUPED, SHAPE, small_chat, small_model

SETTINGS = Settings(device="cpu", dtype="float32")
# The sixteen values of MXFP4, by their code.
FOUR_BITS = torch.tensor([sign * size for sign in (1, -1) for size in (0, 0.5, 1, 1.5, 2, 3, 4, 6)])


def saved(network, folder, **config):
    network.save_pretrained(folder)
    small_chat().tokenizer.save_pretrained(folder)
    (file := folder / "config.json").write_text(json.dumps(json.loads(file.read_bytes()) | config))
    return str(folder)


def assert_served(model, network):
    [(_, found)] = log_probabilities(load_engine(model, SETTINGS), [[5, 6, 7, 8]], [4])
    torch.testing.assert_close(found, plain.logits(network, [5, 6, 7, 8]).log_softmax(-1), atol=2e-4, rtol=1e-4)
    assert model.parameters == network.num_parameters()
    assert networks.outline(model.path, torch.float32).num_parameters() == model.parameters


@pytest.mark.parametrize("config", [{}, {"attn_implementation": "org/kernel", "experts_implementation": "sonicmoe"}])
def test_no_kernel_comes_from_the_hub(tmp_path, monkeypatch, config):
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    for name in ("get_kernel", "lazy_load_kernel"):
        monkeypatch.setattr(hub_kernels, name, lambda *_, **__: pytest.fail("A kernel was asked for."))
    monkeypatch.setattr("transformers.modeling_utils.kernelize", lambda *_, **__: pytest.fail("It was kernelized."))
    assert_served(resolve(saved(network := small_model("mixtral"), tmp_path, **config), None), network)
    assert os.environ["USE_HUB_KERNELS"] == "NO"


def test_mistral_small_3_is_served_without_its_eyes(tmp_path):
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "head_dim": 8}
    text = SHAPE | GROUPED | {"model_type": "mistral", "sliding_window": None}
    config = Mistral3Config(text_config=text, vision_config=vision | {"model_type": "pixtral"}, image_token_index=299)
    network = Mistral3ForConditionalGeneration(config).eval()
    assert_served(model := resolve(saved(network, tmp_path), None), network)
    assert "steered logits" in check_node(model, SETTINGS).outputs["findings"]


def test_gpt_oss_is_unpacked_and_counted_at_its_full_size(tmp_path):
    network = small_model("gpt_oss", intermediate_size=64)
    folder = saved(network, tmp_path, quantization_config={"quant_method": "mxfp4"})
    tensors = load_file(tmp_path / "model.safetensors")
    for name in [name for name in tensors if name.endswith(("experts.gate_up_proj", "experts.down_proj"))]:
        experts, inputs, outputs = tensors.pop(name).shape
        codes = torch.randint(16, (experts, outputs, inputs // 32, 32))
        tensors[f"{name}_blocks"] = (codes[..., ::2] + 16 * codes[..., 1::2]).to(torch.uint8)
        tensors[f"{name}_scales"] = torch.full(codes.shape[:-1], 127 - 4, dtype=torch.uint8)
        network.get_parameter(name).copy_(FOUR_BITS[codes].flatten(2).mT / 2**4)
    save_file(tensors, tmp_path / "model.safetensors")
    assert_served(resolve(folder, None), network)
