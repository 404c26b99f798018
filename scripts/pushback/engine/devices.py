"""Choosing the device and the dtype, and preparing the device's memory."""

import ctypes
import getpass
import platform
import tempfile
from pathlib import Path

import torch

from pushback.engine import gpus
from pushback.errors import UserError
from pushback.models.sizes import GIB


def choose_device(setting: str) -> torch.device:
    if setting == "auto":
        setting = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if setting == "mps" and not torch.backends.mps.is_available():
        raise UserError("device=mps, but torch sees no Apple GPU here. Try device=auto.")
    device = torch.device(setting)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UserError(f"device={setting}, but torch sees {torch.cuda.device_count()} GPUs here. Try device=auto.")
    return device


def with_room(device: torch.device, needed_bytes: int) -> torch.device:
    """For a GPU, wait until this job fits beside the others. Plain `cuda` may become any GPU."""
    if device.type != "cuda":
        return device
    indices = range(torch.cuda.device_count()) if device.index is None else [device.index]
    cards = [torch.cuda.get_device_properties(index) for index in indices]
    memory = {str(card.uuid): card.total_memory for card in cards}
    folder = Path(tempfile.gettempdir()) / f"pushback-gpus-{getpass.getuser()}"
    index = indices[list(memory).index(gpus.reserve(memory, needed_bytes, folder))]
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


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
