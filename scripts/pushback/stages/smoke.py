"""Smoke: load the model where jobs run, check the engine against plain transformers, and say what was found there."""

import os
import platform
import sys

import torch

from pushback.engine.decoding import converse
from pushback.engine.dialogues import Turn, single
from pushback.engine.loading import load_engine
from pushback.engine.verifying import Reference, tolerance
from pushback.errors import UserError
from pushback.models.folders import folder_of
from pushback.settings.groups import EngineSettings
from pushback.stages.contract import Made
from pushback.storage.model import Model


def check_node(model: Model, settings: EngineSettings) -> Made:
    reference = Reference()
    engine = load_engine(model, settings, before_engine=reference.take)
    deviations, replayed = reference.compare(engine)
    [reply] = converse(engine, [single(Turn.after(engine.chat, ["What is the capital of France?"]))], 12)
    n_gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    gpus = [torch.cuda.get_device_properties(index) for index in range(n_gpus)]
    allowed = tolerance(engine.dtype)
    findings = {
        "node": platform.node(),
        "python": f"{platform.python_version()} at {sys.executable}",
        **engine.describe(),
        "threads": torch.get_num_threads(),
        "GPUs": ", ".join(f"{gpu.name} ({gpu.total_memory // 2**30} GiB)" for gpu in gpus) or "none",
        "model": folder_of(model),
        "offline": os.environ.get("HF_HUB_OFFLINE") == "1",
        "reply": repr(reply.text),
        "CUDA graphs": "replayed" if replayed else "not used",
        "deviation from plain transformers": ", ".join(f"{name} {size:.1g}" for name, size in deviations.items())
        + f" (up to {allowed:g} is rounding)",
    }
    text = "".join(f"{name}: {value}\n" for name, value in findings.items())
    if not all(size <= allowed for size in deviations.values()):
        raise UserError(
            "The engine differs from plain transformers here, so its results cannot be trusted. Try dtype=float32 "
            f"and device=cpu to narrow it down, and report this:\n{text}"
        )
    return Made(findings=text, notes=engine.describe())
