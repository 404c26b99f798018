"""From a model's name to an engine. Neither remote code nor pickles are ever run."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, GenerationConfig
from transformers.utils import logging

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.devices import choose_device, choose_dtype, with_room
from pushback.engine.families import checked_engine
from pushback.errors import UserError, first_line
from pushback.models.folders import folders_of
from pushback.models.sizes import job_bytes
from pushback.settings.groups import EngineSettings
from pushback.storage.model import Model

VOCABULARY_FILES = ("tokenizer.json", "tokenizer.model", "vocab.json")


def load_engine(model: Model, settings: EngineSettings, trains: bool = False) -> Engine:
    logging.disable_progress_bar()
    device = choose_device(settings.device)
    dtype = choose_dtype(settings.dtype, device)
    folders = folders_of(model)
    device = with_room(device, job_bytes(model.parameters * dtype.itemsize))
    try:
        chat = Chat(_tokenizer(folders), settings.system_prompt)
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


def _tokenizer(folders: list[Path]) -> Any:
    """An adapter's own vocabulary and chat template come before its base's, each on its own."""
    folder = next((f for f in folders if any((f / name).exists() for name in VOCABULARY_FILES)), folders[-1])
    config = AutoConfig.from_pretrained(folders[-1], trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(folder, config=config, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 3:
        raise UserError(f"{folder} holds no tokenizer. Save it there with tokenizer.save_pretrained.")
    tokenizer.chat_template = next(filter(None, map(_chat_template, folders)), tokenizer.chat_template)
    return tokenizer


def _chat_template(folder: Path) -> str | dict[str, str] | None:
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text(encoding="utf-8")
    for file in (folder / "tokenizer_config.json", folder / "chat_template.json"):
        if file.exists() and (template := json.loads(file.read_bytes()).get("chat_template")):
            return {t["name"]: t["template"] for t in template} if isinstance(template, list) else template
    return None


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
