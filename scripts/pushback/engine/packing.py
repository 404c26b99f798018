"""Linear layers with weights prepacked for a CPU's kernels. The only module that uses private torch operators.

`F.linear` repacks the weights on every call and, in float32, goes to MKL, which leaves AVX-512 unused on AMD.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor, nn

TYPICAL_ROWS = 64


class Packed(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.bias = linear.bias
        # Model code reads a layer's dtype and device from its weight.
        self.weight = linear.weight.new_empty(0)


class OneDnnLinear(Packed):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear)
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), TYPICAL_ROWS)

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


class HalfStoredLinear(Packed):
    """Computes in float32, from weights that 16 bits hold exactly, as those of most checkpoints. Decoding is limited by
    reading the weights from memory, and 16 bits halve the bytes read."""

    def __init__(self, linear: nn.Linear, scaled: Tensor, scale: float) -> None:
        super().__init__(linear)
        self.packed, self.unscale = torch.ops.quantized.linear_prepack_fp16(scaled, None), 1 / scale

    @classmethod
    def if_exact(cls, linear: nn.Linear) -> HalfStoredLinear | None:
        weight = linear.weight.detach()
        if weight.dtype != torch.float32 or torch.backends.quantized.engine not in ("x86", "fbgemm"):
            return None
        # A power of two moves the weights to the top of float16's range, and rounds nothing.
        largest = torch.stack(weight.aminmax()).abs().max().item()
        scale = 2.0 ** (15 - math.frexp(largest)[1])
        scaled = weight * scale
        is_exact = 1e-6 < largest < 2**15 and all(part.half().float().equal(part) for part in scaled.split(256))
        return cls(linear, scaled, scale) if is_exact else None

    def forward(self, x: Tensor) -> Tensor:
        output = torch.ops.quantized.linear_dynamic_fp16(x, self.packed).mul_(self.unscale)
        return output if self.bias is None else output.add_(self.bias)


class _Exempt(nn.Linear):
    pass


def exempt(module: nn.Module) -> None:
    """Make `pack` skip the linear layers inside `module`, because packing empties their `weight`."""
    for child in module.modules():
        if type(child) is nn.Linear:
            child.__class__ = _Exempt


def supports(dtype: torch.dtype) -> bool:
    features = torch.cpu.get_capabilities()
    if not torch.backends.mkldnn.is_available() or features["architecture"] != "x86_64":
        return False
    return dtype == torch.float32 or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def is_faster(dtype: torch.dtype, rows: int) -> bool:
    """Without AVX-512, MKL is level or ahead in float32 from about a thousand rows on."""
    return supports(dtype) and (rows < 1024 or dtype != torch.float32 or torch.cpu.get_capabilities()["avx512_f"])


def pack(module: nn.Module) -> None:
    """Replace every plain linear layer below `module`, a few at a time so that the weights are never in memory
    twice."""

    def replace(name: str) -> None:
        linear = module.get_submodule(name)
        assert isinstance(linear, nn.Linear)
        module.set_submodule(name, HalfStoredLinear.if_exact(linear) or OneDnnLinear(linear))

    names = [name for name, child in module.named_modules() if type(child) is nn.Linear]
    threads = torch.get_num_threads()
    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        list(pool.map(replace, reversed(names)))  # the output layer is the largest, so it goes first
    torch.set_num_threads(threads)
