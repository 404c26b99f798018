"""From a model's name to an engine. Neither remote code nor pickles are ever run."""

from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.devices import choose_device, choose_dtype, with_room
from pushback.errors import UserError, first_line
from pushback.machine import job_bytes
from pushback.models import Model
from pushback.settings import Settings


def load_engine(model: Model, settings: Settings) -> Engine:
    logging.disable_progress_bar()
    device = choose_device(settings.device)
    dtype, folder = choose_dtype(settings.dtype, device), model.folder()
    device = with_room(device, job_bytes(model.parameters * dtype.itemsize))
    try:
        chat = Chat(AutoTokenizer.from_pretrained(folder, trust_remote_code=False), settings.system_prompt)
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Could not load the model {model.name}: {first_line(error)}") from error
    network, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise UserError(f"The model {model.name} lacks {len(missing)} weights, such as {missing[0]}. Save it again.")
    return Engine(network.to(device), chat)
