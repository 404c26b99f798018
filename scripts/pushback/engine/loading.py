"""From a model's name to an engine, on the devices that it needs."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import torch
from transformers import GenerationConfig
from transformers.utils import logging

from pushback.engine import networks, placement
from pushback.engine.batches import Footprint
from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.devices import cards_of, choose_device, choose_dtype
from pushback.engine.families import check_served, checked_engine
from pushback.engine.tokenizers import load_chat
from pushback.errors import UserError, first_line, is_out_of_memory
from pushback.models.folders import folder_of, folders_of
from pushback.settings.groups import EngineSettings
from pushback.storage.model import Model
lazy from pushback.engine.adapters import with_adapter


def load_engine(
    model: Model,
    settings: EngineSettings,
    trains: bool = False,
    before_engine: Callable[[Any, Chat], None] | None = None,
) -> Engine:
    """`before_engine` sees the network on its devices, while plain transformers can still run it. Room on a GPU is
    kept for as long as the engine lives."""
    logging.disable_progress_bar()
    networks.forbid_hub_kernels()
    device = choose_device(settings.device)
    cards = cards_of(device)
    dtype = choose_dtype(settings.dtype, cards[0].device if cards else device)
    chat = load_chat(model, settings)
    if not cards:
        network = _network(model, dtype, chat).to(device)
        return _engine(network, chat, trains, settings.batch_size, before_engine)

    plan = placement.plan_for(_footprint(model, dtype), [card.memory for card in cards], settings)
    devices, reservation = placement.reserve(cards, plan)
    with ExitStack() as leaving:
        leaving.callback(reservation.release)
        network = _network(model, dtype, chat)
        leaving.callback(placement.free_weights, network)
        network = placement.spread(network, devices, plan.blocks)
        engine = _engine(network, chat, trains, plan.batch_size, before_engine)
        weakref.finalize(engine, leaving.pop_all().close).atexit = False
    return engine


def _engine(
    network: Any, chat: Chat, trains: bool, batch_size: int | None, before: Callable[[Any, Chat], None] | None
) -> Engine:
    if before:
        check_served(network)
        before(network, chat)
    return checked_engine(network, chat, trains, batch_size)


def _footprint(model: Model, dtype: torch.dtype) -> Footprint:
    """Before any weights are read, so that a job which waits for a GPU holds no memory."""
    with _reading(model):
        outline = networks.outline(folder_of(model.base or model), dtype)
    check_served(outline)
    base = Footprint.of(outline)
    adapter = (model.parameters - (model.base or model).parameters) * 4  # PEFT keeps it in float32
    return replace(base, weights=base.weights + adapter, block_weights=base.block_weights + adapter)


def _network(model: Model, dtype: torch.dtype, chat: Chat) -> Any:
    loaded = read_model(model, dtype, chat)
    return loaded.get_base_model() if model.base else loaded


def read_model(model: Model, dtype: torch.dtype, chat: Chat) -> Any:
    """On the CPU: the network, or for an adapter, PEFT's model around it."""
    folders = folders_of(model)
    with _reading(model):
        network = networks.read_network(folders[-1], dtype, (model.base or model).name)
        if model.base and (folders[0] / "generation_config.json").exists():
            network.generation_config = GenerationConfig.from_pretrained(folders[0])
    if model.base:
        network = with_adapter(network, folders[0], model.name)
    if (last := max(chat.encode(["?", "?", "?"]))) >= network.get_input_embeddings().weight.shape[0]:
        raise UserError(
            f"The chat template of {model.name} uses the token {chat.spelt([last])}, which has no "
            "embedding. Save the model with its resized embeddings (in PEFT, save_embedding_layers=True)."
        )
    return network


@contextmanager
def _reading(model: Model) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged file can make transformers raise anything
        if isinstance(error, UserError) or is_out_of_memory(error):
            raise
        raise UserError(
            f"Could not load the model {model.name}: {first_line(error)}\n"
            "Check that transformers can load it without trust_remote_code, or copy or save it again."
        ) from error
