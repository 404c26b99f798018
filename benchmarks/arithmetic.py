"""How much of the machine's matrix-product speed a piece of work reaches."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from pushback.engine import packing


def seconds_since(start: float, device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - start


def peak_flops(hidden: int, device: torch.device, dtype: torch.dtype) -> float:
    """The best single product of the model's MLP shape, over row counts and kernels."""
    layers = [nn.Linear(hidden, 4 * hidden, bias=False, device=device, dtype=dtype)]
    layers[0].weight.data = layers[0].weight.bfloat16().to(dtype)
    if device.type == "cpu" and packing.supports(dtype):
        layers += filter(None, [packing.OneDnnLinear(layers[0]), packing.HalfStoredLinear.if_exact(layers[0])])
    best = 0.0
    for rows in (256, 2048):
        x = torch.randn(rows, hidden, device=device, dtype=dtype)
        for layer in layers * 10:
            start = time.perf_counter()
            layer(x)
            best = max(best, 8 * rows * hidden**2 / seconds_since(start, device))
    return best


@contextmanager
def counted_flops() -> Iterator[list[int]]:
    """The work of every call to a linear layer."""
    counts: list[int] = []

    def count(module: nn.Module, args: Any, output: torch.Tensor) -> None:
        if isinstance(module, nn.Linear | packing.Packed):
            counts.append(2 * args[0].shape[-1] * output.numel())

    with nn.modules.module.register_module_forward_hook(count):
        yield counts
