"""Our engine, through the functions that the workflow's jobs call."""

from typing import Any

import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, Turn
from pushback.engine.interventions import Ablation
from pushback.engine.patching import Pair, patch
from pushback.stages.sweep import ValPrompts, sweep


class Ours:
    def __init__(self, model: Any, chat: Chat) -> None:
        self.engine = Engine(model, chat)

    def generate(self, prompts: list[list[int]], limit: int, direction: Tensor) -> list[list[int]]:
        def one_turn(prompt: list[int]) -> Dialogue[list[int]]:
            return (yield Turn(prompt)).tokens

        return converse(self.engine, list(map(one_turn, prompts)), limit, 0, Ablation(direction))

    def sweep(self, prompts: ValPrompts, directions: Tensor) -> Tensor:
        return torch.tensor(sweep(self.engine, prompts, directions, max_kl=0.1).select("margin", "kl").rows())

    def patch(self, pair: Pair) -> Tensor:
        return patch(self.engine, [pair])[0].patched
