"""What `device=auto` and `dtype=auto` mean on this machine."""

import torch

from pushback.errors import UserError


def choose_device(setting: str) -> torch.device:
    if setting == "auto":
        setting = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(setting)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UserError(f"device={setting}, but torch sees {torch.cuda.device_count()} GPUs here. Try device=auto.")
    return device


def choose_dtype(setting: str, device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it, since emulating it is several times slower than float32.
    Never float16, in which some models overflow."""
    if setting != "auto":
        return getattr(torch, setting)
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32
