import pytest
import torch

from pushback.engine import packing
from pushback.engine.scoring import log_probabilities
from support import plain
from support.small_models import engine_of, random_prompts, small_model

pytestmark = pytest.mark.skipif(not packing.supports(torch.float32), reason="weights are packed on x86 only")


def packed(weight, bias=None):
    layers = torch.nn.Sequential(torch.nn.Linear(*weight.T.shape, bias is not None, dtype=weight.dtype))
    layers.load_state_dict({"0.weight": weight} | ({} if bias is None else {"0.bias": bias}))
    packing.pack(layers)
    return layers[0]


def random(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


@pytest.mark.parametrize("bias", [random(24), None], ids=["bias", "no bias"])
@pytest.mark.parametrize(
    ("weight", "kind"),
    [
        (random(24, 40), packing.OneDnnLinear),
        (random(24, 40).bfloat16().float(), packing.HalfStoredLinear),
        (random(24, 40).half().float(), packing.HalfStoredLinear),
        (random(24, 40).bfloat16(), packing.OneDnnLinear),
    ],
)
@torch.inference_mode()
def test_packed_layers_equal_plain_ones(weight, kind, bias):
    if not packing.supports(weight.dtype):
        pytest.skip("oneDNN does not serve this dtype here")
    x, bias = random(1, 40, 7).to(weight).mT, bias if bias is None else bias.to(weight)
    layer = packed(weight, bias)
    assert type(layer) is kind
    tolerance = {"atol": 0.1, "rtol": 0.02} if weight.dtype == torch.bfloat16 else {}
    torch.testing.assert_close(layer(x), torch.nn.functional.linear(x, weight, bias), **tolerance)


@pytest.mark.parametrize("odd_one", [3 * 2.0**-30, 2.0**-60, 1 + 2.0**-20, 2.0**20, 0.0])
@torch.inference_mode()
def test_packing_rounds_no_weight_and_no_input(odd_one):
    weight = random(300, 40).bfloat16().float()
    weight[-1, -1] = odd_one
    for size in (1 + 2.0**-20, 2.0**40):
        assert packed(weight)(torch.eye(40) * size).equal(weight.T * size)


@torch.inference_mode()
def test_an_infinite_weight_stays_infinite():
    assert packed(torch.tensor([[1.0, torch.inf]]))(torch.ones(1, 2)).isinf()


def test_a_bfloat16_checkpoint_in_float32_equals_plain_transformers():
    model, prompts = small_model("qwen2").bfloat16().float(), random_prompts(5)
    engine = engine_of(model, tokens_per_pass=24)
    found = dict(log_probabilities(engine, prompts, [1] * 5))
    assert isinstance(engine.model.lm_head, packing.HalfStoredLinear)
    for index, prompt in enumerate(prompts):
        torch.testing.assert_close(found[index], plain.logits(model, prompt)[-1:].log_softmax(-1), atol=2e-4, rtol=1e-4)
