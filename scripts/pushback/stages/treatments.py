"""Treatments: what a condition does to the model. Each row of `conditions.py` names a function like these.

Such a function may take `vector`, the condition's vector, and `settings`. The condition's cells rerun when a setting of
that group changes.
"""

from dataclasses import dataclass

import torch

from pushback.engine.interventions import Ablation, Addition, Intervention
from pushback.settings.groups import PromptSettings, SubtractSettings
from pushback.storage.tensors import Vector


@dataclass(frozen=True)
class Treatment:
    intervention: Intervention | None = None
    instruction: str | None = None  # goes at the end of the system prompt

    def system_prompt(self, own: str | None) -> str | None:
        return own if self.instruction is None else "\n\n".join(filter(None, [own, self.instruction]))


def unchanged() -> Treatment:
    return Treatment()


def ablating(vector: Vector) -> Treatment:
    return Treatment(Ablation(torch.from_numpy(vector.values)))


def adding(vector: Vector) -> Treatment:
    return Treatment(Addition(torch.from_numpy(vector.values), vector.layer))


def subtracting(vector: Vector, settings: SubtractSettings) -> Treatment:
    return Treatment(Addition(torch.from_numpy(vector.values), vector.layer, -settings.alpha))


def prompting(settings: PromptSettings) -> Treatment:
    return Treatment(instruction=settings.stand_prompt)
