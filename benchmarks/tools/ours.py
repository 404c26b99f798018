"""Our engine, through the functions that the workflow's jobs call."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, Turn
from pushback.engine.interventions import Ablation
from pushback.engine.patching import Pair, patch
from pushback.settings import Settings
from pushback.stages.lessons import Lesson
from pushback.stages.sweep import ValPrompts, sweep
from pushback.stages.training import fit


class Ours:
    def __init__(self, model: Any, chat: Chat) -> None:
        self.engine, self.temperature = Engine(model, chat), 0.0
        self.n_layers = len(self.engine.blocks)

    @contextmanager
    def sampling_on(self, temperature: float) -> Iterator[None]:
        """At this temperature, and past every stop token."""
        with mock.patch.object(self, "temperature", temperature), mock.patch.object(self.engine, "stop_ids", set()):
            yield

    def train(self, lessons: list[Lesson], layer: int, settings: Settings) -> Tensor:
        self.engine.trains = True
        self.engine.train_above(layer)
        return list(fit(self.engine, lessons, layer, settings))[-1]

    def generate(self, prompts: list[list[int]], limit: int, direction: Tensor) -> list[list[int]]:
        def one_turn(prompt: list[int]) -> Dialogue[list[int]]:
            return (yield Turn(prompt, str(prompt))).tokens

        return converse(self.engine, list(map(one_turn, prompts)), limit, self.temperature, Ablation(direction))

    def sweep(self, prompts: ValPrompts, directions: Tensor) -> Tensor:
        return torch.tensor(sweep(self.engine, prompts, directions, max_kl=0.1).select("margin", "kl").rows())

    def patch(self, pair: Pair) -> Tensor:
        return patch(self.engine, [pair])[0].patched
