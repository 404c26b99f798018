"""Checkpoints that can be told from their small files, before any weights are downloaded."""

import math
from collections.abc import Mapping
from typing import Any

from pushback.errors import UserError

# gpt-oss is published in no other form. transformers unpacks it into ordinary weights.
MXFP4 = "mxfp4"


def quantisation_of(config: Mapping[str, Any]) -> str | None:
    """The method that a config.json names, if any. MLX has a key of its own."""
    for part in (config, config.get("text_config") or {}):
        if found := part.get("quantization_config") or part.get("quantization"):
            return str((isinstance(found, dict) and found.get("quant_method")) or "an unnamed method")
    return None


def check_quantisation(name: str, config: Mapping[str, Any]) -> None:
    method = quantisation_of(config)
    if method and (method, config.get("model_type")) != (MXFP4, "gpt_oss"):
        raise UserError(
            f"The model {name} is quantised ({method}), which is not supported. Use the checkpoint that it was made "
            "from. If that is too large for one GPU, spread it over several with gpus=N."
        )


def parameters_in(shapes: Mapping[str, list[int]], config: Mapping[str, Any]) -> int:
    """How many weights these tensors hold once they are loaded. MXFP4 stores two in a byte, and their scales apart."""
    per_number = {"blocks": 2, "scales": 0} if quantisation_of(config) == MXFP4 else {}
    return sum(math.prod(shape) * per_number.get(name.rpartition("_")[2], 1) for name, shape in shapes.items())
