"""Load the model where jobs run, have it answer once, and say what was found there."""

import os
import platform
import sys
from typing import TYPE_CHECKING

from job import running

import torch

from model_job import engine_for
from pushback.engine.decoding import Turn, converse, single
from pushback.models import Model
from pushback.writing import write_whole

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    engine = engine_for(job)
    [reply] = converse(engine, [single(Turn(engine.chat.encode(["What is the capital of France?"])))], 12)
    gpus = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
    findings = {
        "node": platform.node(),
        "python": f"{platform.python_version()} at {sys.executable}",
        **engine.describe(),
        "threads": torch.get_num_threads(),
        "GPUs": ", ".join(f"{gpu.name} ({gpu.total_memory // 2**30} GiB)" for gpu in gpus) or "none",
        "model": Model.read(job.input.model).folder(),
        "offline": os.environ.get("HF_HUB_OFFLINE") == "1",
        "reply": repr(reply.text),
    }
    write_whole(job.output.findings, "".join(f"{name}: {value}\n" for name, value in findings.items()))
