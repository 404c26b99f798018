"""From a model's name to an engine. Neither remote code nor pickles are ever run."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, GenerationConfig
from transformers.utils import logging

from pushback.engine.core import Engine
from pushback.engine.devices import choose_device, choose_dtype, with_room
from pushback.engine.families import checked_engine
from pushback.engine.tokenizers import load_chat
from pushback.errors import UserError, first_line
from pushback.models.folders import folders_of
from pushback.models.sizes import job_bytes
from pushback.settings.groups import EngineSettings
from pushback.storage.model import Model


def load_engine(model: Model, settings: EngineSettings, trains: bool = False) -> Engine:
    logging.disable_progress_bar()
    device = choose_device(settings.device)
    dtype = choose_dtype(settings.dtype, device)
    folders = folders_of(model)
    device = with_room(device, job_bytes(model.parameters * dtype.itemsize))
    try:
        chat = load_chat(model, settings)
        network = _network(folders[-1], dtype, model.base or model)
        if model.base and (folders[0] / "generation_config.json").exists():
            network.generation_config = GenerationConfig.from_pretrained(folders[0])
    except (UserError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make transformers raise anything
        raise UserError(
            f"Could not load the model {model.name}: {first_line(error)}\n"
            "Check that transformers can load it without trust_remote_code, or copy or save it again."
        ) from error
    if model.base:
        from pushback.engine.adapters import with_adapter  # imported here to spare other models the time

        network = with_adapter(network, folders[0], model.name)
    if (last := max(chat.encode(["?", "?", "?"]))) >= network.get_input_embeddings().weight.shape[0]:
        raise UserError(
            f"The chat template of {model.name} uses the token {chat.tokenizer.decode([last])}, which has no "
            "embedding. Save the model with its resized embeddings (in PEFT, save_embedding_layers=True)."
        )
    return checked_engine(network.to(device), chat, trains)


def _network(folder: Path, dtype: torch.dtype, model: Model) -> Any:
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        folder,
        dtype=dtype,
        use_safetensors=True,
        trust_remote_code=False,
        attn_implementation="eager",  # a config could name a kernel on the hub; the engine then sets its own
        output_loading_info=True,
    )
    network, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise UserError(f"The model {model.name} lacks {len(missing)} weights, such as {missing[0]}. Save it again.")
    return network
