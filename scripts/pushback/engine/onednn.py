"""Linear layers with weights prepacked for oneDNN. The only module that uses private torch operators.

`F.linear` repacks the weights on every call and, in float32, goes to MKL, which leaves AVX-512 unused on AMD.
"""

import torch
from torch import Tensor, nn

TYPICAL_ROWS = 64


class PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), TYPICAL_ROWS)
        self.bias = linear.bias
        # Model code reads a layer's dtype and device from its weight.
        self.weight = linear.weight.new_empty(0)

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


def supports(dtype: torch.dtype) -> bool:
    features = torch.cpu.get_capabilities()
    if not torch.backends.mkldnn.is_available() or features["architecture"] != "x86_64":
        return False
    return dtype == torch.float32 or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def is_faster(dtype: torch.dtype, rows: int) -> bool:
    """Without AVX-512, MKL is ahead in float32 from several hundred rows on."""
    return supports(dtype) and (rows < 512 or dtype != torch.float32 or torch.cpu.get_capabilities()["avx512_f"])


def pack(module: nn.Module) -> None:
    """Replace every plain linear layer below `module`, one at a time so that the weights are never held twice."""
    for name in [name for name, child in module.named_modules() if type(child) is nn.Linear]:
        linear = module.get_submodule(name)
        assert isinstance(linear, nn.Linear)
        module.set_submodule(name, PackedLinear(linear))
