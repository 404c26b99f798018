"""Smoke: load the model where jobs run, have it answer once, and say what was found there."""

import os
import platform
import sys

import torch

from pushback.engine.decoding import converse
from pushback.engine.dialogues import Turn, single
from pushback.engine.loading import load_engine
from pushback.models.folders import folder_of
from pushback.settings.groups import EngineSettings
from pushback.stages.contract import Made
from pushback.storage.model import Model


def check_node(model: Model, settings: EngineSettings) -> Made:
    engine = load_engine(model, settings)
    [reply] = converse(engine, [single(Turn.after(engine.chat, ["What is the capital of France?"]))], 12)
    gpus = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
    findings = {
        "node": platform.node(),
        "python": f"{platform.python_version()} at {sys.executable}",
        **engine.describe(),
        "threads": torch.get_num_threads(),
        "GPUs": ", ".join(f"{gpu.name} ({gpu.total_memory // 2**30} GiB)" for gpu in gpus) or "none",
        "model": folder_of(model),
        "offline": os.environ.get("HF_HUB_OFFLINE") == "1",
        "reply": repr(reply.text),
    }
    return Made(findings="".join(f"{name}: {value}\n" for name, value in findings.items()), notes=engine.describe())
