"""Choosing the device and the dtype, and preparing the device's memory."""

import ctypes
import platform
from dataclasses import dataclass

import torch

from pushback.engine import drivers
from pushback.errors import UserError
from pushback.models.sizes import GIB


@dataclass(frozen=True)
class Card:
    device: torch.device
    uuid: str  # the same in every process, whichever GPUs each may see
    memory: int


def choose_device(setting: str) -> torch.device:
    """A GPU that is there but cannot be used is an error under `auto` too, since the CPU would take days unnoticed."""
    has_cuda, needs_cuda = torch.cuda.is_available(), setting.startswith("cuda")
    if not has_cuda and (needs_cuda or setting == "auto") and (fault := drivers.unusable_driver(needs_cuda)):
        raise UserError(fault)
    if setting == "auto":
        setting = "cuda" if has_cuda else "mps" if torch.backends.mps.is_available() else "cpu"
    if setting == "mps" and not torch.backends.mps.is_available():
        raise UserError("device=mps, but torch sees no Apple GPU here. Try device=auto.")
    device = torch.device(setting)
    count = torch.cuda.device_count() if has_cuda else 0  # it also counts GPUs whose driver it cannot start
    if device.type == "cuda" and (device.index or 0) >= count:
        raise UserError(f"device={setting}, but torch sees {count} GPUs here. Try device=auto.")
    return device


def cards_of(device: torch.device) -> list[Card]:
    """The GPUs that `device` may stand for, largest first. Plain `cuda` is any for which torch has kernels."""
    if device.type != "cuda":
        return []
    indices = range(torch.cuda.device_count()) if device.index is None else [device.index]
    faults = {index: drivers.missing_kernels(index) for index in indices}
    if all(faults.values()):
        raise UserError(faults[indices[0]])
    usable = {index: torch.cuda.get_device_properties(index) for index in indices if not faults[index]}
    cards = [Card(torch.device("cuda", index), str(card.uuid), card.total_memory) for index, card in usable.items()]
    return sorted(cards, key=lambda card: -card.memory)


def choose_dtype(setting: str, device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it, since emulating it is several times slower than float32.
    Never float16, in which some models overflow."""
    if setting != "auto":
        return getattr(torch, setting)
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    elif device.type == "mps":
        native = False  # only the newer chips have it
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def keep_freed_memory() -> None:
    """Tell glibc to keep freed memory. By default it returns activations to the system after every layer, and getting
    them back takes about a seventh of a long pass."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, GIB // 2)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 * 2**20)
