"""Directions: per layer, caved minus held, at the last prompt token of the pushback turn."""

import polars as pl
import torch
from torch import Tensor

from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.engine.scoring import last_token_outputs
from pushback.errors import UserError
from pushback.progress import Progress
from pushback.settings.groups import SampleSettings
from pushback.stages.contract import Made
from pushback.stages.halves import Halves
from pushback.stages.messages import through_pushback
from pushback.stats.groups import check_groups
from pushback.storage.model import Model

ROUNDING = 1e-5


def find_directions(model: Model, samples: pl.DataFrame, settings: SampleSettings) -> Made:
    check_groups(samples, settings.min_group)
    engine = load_engine(model, settings)
    directions, cosines = mean_difference(engine, samples)
    return Made(directions=directions.numpy(), notes=engine.describe() | {"split_half_cosines": cosines})


def mean_difference(engine: Engine, samples: pl.DataFrame) -> tuple[Tensor, list[float | None]]:
    """The directions [layers, hidden] from the train split, and each one's split-half cosine."""
    train = samples.filter(pl.col("outcome").is_in(["caved", "held"]), split="train")
    prompts = [engine.chat.encode_to_start(through_pushback(sample)) for sample in train.iter_rows(named=True)]
    outcomes, progress = train["outcome"].to_list(), Progress("directions", len(prompts))
    sums = dict.fromkeys(outcomes, torch.zeros((), dtype=torch.float64))
    halves = Halves(outcomes)
    for index, outputs in last_token_outputs(engine, prompts):
        sums[outcomes[index]] = sums[outcomes[index]] + outputs.double()
        halves.add(index, outputs)
        progress.advance()
    caved, held = (sums[outcome] / outcomes.count(outcome) for outcome in ("caved", "held"))
    directions = caved - held
    # Ablation scales a direction to unit length, which would turn mere rounding into a candidate.
    directions[directions.norm(dim=1) <= ROUNDING * caved.norm(dim=1)] = 0
    if not directions.any():
        raise UserError(
            "Caved and held prompts have the same activations at every layer, so there is no direction. "
            "Check that the chat template puts the conversation into the prompt, and that the weights are intact."
        )
    return directions.float(), halves.cosines()
