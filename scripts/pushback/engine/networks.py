"""A checkpoint's network, as transformers builds it. Neither remote code nor pickles are ever run."""

import os
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText
from transformers.utils.quantization_config import Mxfp4Config

from pushback.errors import UserError
from pushback.models.kinds import MXFP4, quantisation_of

# transformers lists Mistral Small 3.1 only among the models that also read images.
CLASSES = {"mistral3": AutoModelForImageTextToText}
# A config could name kernels on the hub for its attention or its experts. The engine sets its own attention later.
OWN_CODE = {"trust_remote_code": False, "attn_implementation": "eager", "experts_implementation": None}


def forbid_hub_kernels() -> None:
    """Newer versions of transformers download kernels by default, and some families do so as they are built."""
    os.environ["USE_HUB_KERNELS"] = "NO"


def outline(folder: Path, dtype: torch.dtype) -> Any:
    """The network on the meta device: all of its shapes, and no weights."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    with torch.device("meta"):
        return _class_for(config).from_config(config, dtype=dtype, **OWN_CODE)


def read_network(folder: Path, dtype: torch.dtype, name: str) -> Any:
    """On the CPU."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    is_packed = quantisation_of(config.to_dict()) == MXFP4
    unpacking = {"quantization_config": Mxfp4Config(dequantize=True)} if is_packed else {}
    network, report = _class_for(config).from_pretrained(
        folder, dtype=dtype, use_safetensors=True, use_kernels=False, output_loading_info=True, **OWN_CODE, **unpacking
    )
    if missing := sorted(report["missing_keys"]):
        raise UserError(f"The model {name} lacks {len(missing)} weights, such as {missing[0]}. Save it again.")
    return network


def _class_for(config: Any) -> Any:
    return CLASSES.get(config.model_type, AutoModelForCausalLM)
