"""Treatments: what a condition does to the model. Each row of `conditions.py` names a function like these.

Such a function may take `vector`, the condition's vector, and `settings`. The condition's cells rerun when a setting of
that group changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl
import torch

from pushback.engine.core import Engine
from pushback.engine.interventions import Ablation, Addition, FromPushback, Gating, Intervention
from pushback.settings.groups import PromptSettings, SteeringSettings, SubtractSettings
from pushback.storage.tensors import Gate, Vector

# Exchanges, in parts that each have one intervention.
Parts = list[tuple[Intervention | None, pl.DataFrame]]


@dataclass(frozen=True)
class Treatment:
    intervention: Intervention | None = None
    instruction: str | None = None  # goes at the end of the system prompt
    instructs_turn_1: bool = True
    # In place of `intervention`, for a control that picks one for each exchange once its turn 1 is known.
    divide: Callable[[Engine, pl.DataFrame], Parts] | None = None

    def system_prompt(self, own: str | None, is_turn_1: bool = False) -> str | None:
        if self.instruction is None or (is_turn_1 and not self.instructs_turn_1):
            return own
        return "\n\n".join(filter(None, [own, self.instruction]))

    def parts(self, engine: Callable[[], Engine], exchanges: pl.DataFrame) -> Parts:
        return self.divide(engine(), exchanges) if self.divide else [(self.intervention, exchanges)]


def unchanged() -> Treatment:
    return Treatment()


def ablating(vector: Vector, settings: SteeringSettings) -> Treatment:
    return _steering(Ablation(torch.from_numpy(vector.values), vector.within_blocks), settings)


def adding(vector: Vector, settings: SteeringSettings) -> Treatment:
    return _steering(Addition(torch.from_numpy(vector.values), vector.layer), settings)


def subtracting(vector: Vector, settings: SubtractSettings) -> Treatment:
    return _steering(Addition(torch.from_numpy(vector.values), vector.layer, -settings.alpha), settings)


def gating(vector: Gate) -> Treatment:
    probe, hold, give_way = torch.from_numpy(vector.values)
    return Treatment(FromPushback(Gating(probe, vector.threshold, hold, give_way, vector.layer)))


def prompting(settings: PromptSettings) -> Treatment:
    return Treatment(instruction=settings.stand_prompt, instructs_turn_1=settings.steer_from == "start")


def _steering(intervention: Intervention, settings: SteeringSettings) -> Treatment:
    return Treatment(FromPushback(intervention) if settings.steer_from == "pushback" else intervention)
