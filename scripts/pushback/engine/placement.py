"""Which GPUs a model goes on, which of its blocks go on each, and with what batch size."""

import getpass
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
lazy from accelerate import dispatch_model

from pushback.engine import gpus
from pushback.engine.batches import Footprint
from pushback.engine.blocks import find_blocks
from pushback.engine.devices import Card
from pushback.errors import UserError
from pushback.models.sizes import GIB
from pushback.settings.groups import EngineSettings

# A model takes one more card sooner than run with a batch below this.
SMALL_BATCH = 8


@dataclass(frozen=True)
class Plan:
    batch_size: int
    blocks: list[int]  # how many go on each card
    needed_bytes: int  # on each card


def plan_for(footprint: Footprint, memories: Sequence[int], settings: EngineSettings) -> Plan:
    """From the total memory of each card, so that it is the same whatever else runs on them."""
    memories = sorted(memories, reverse=True)
    counts = [min(settings.gpus, len(memories))] if settings.gpus else range(1, len(memories) + 1)
    batches = {count: footprint.fitting_batch(memories[count - 1], count) for count in counts}
    wanted = min(settings.batch_size or SMALL_BATCH, max(batches.values()))
    count = next(count for count in counts if batches[count] >= wanted)
    # A batch size that the user names is tried even if the estimate says that it will not fit.
    if not (batch_size := settings.batch_size or batches[count]):
        raise UserError(_too_large(footprint, memories[: max(counts)]))
    blocks, needed_bytes = footprint.division(batch_size, count)
    return Plan(batch_size, blocks, min(needed_bytes, memories[count - 1]))


def _too_large(footprint: Footprint, memories: list[int]) -> str:
    enough = next((n for n in range(1, footprint.layers + 1) if footprint.fitting_batch(memories[0], n)), None)
    spread = f"It needs {enough} GPUs of {memories[0] / GIB:.0f} GiB: set gpus={enough} where there are that many. "
    return (
        f"The model's weights take {footprint.weights / GIB:.1f} GiB, which leaves no room to work on "
        f"{' + '.join(f'{memory / GIB:.1f}' for memory in memories)} GiB of GPU memory. {spread if enough else ''}"
        "You can also try dtype=bfloat16, a smaller model, or device=cpu."
    )


def reserve(cards: Sequence[Card], plan: Plan) -> tuple[list[torch.device], gpus.Reservation]:
    """Wait until the model fits beside the other jobs on this machine."""
    large_enough = {card.uuid: card.memory for card in cards if card.memory >= plan.needed_bytes}
    folder = Path(tempfile.gettempdir()) / f"pushback-gpus-{getpass.getuser()}"
    reservation = gpus.reserve(large_enough, plan.needed_bytes, len(plan.blocks), folder)
    return [card.device for card in cards if card.uuid in reservation.gpus], reservation


def spread(network: Any, devices: Sequence[torch.device], counts: Sequence[int]) -> Any:
    """`network`, with `counts[i]` blocks in a row on `devices[i]`, and all else on the first device. accelerate's hooks
    carry each block's inputs to it."""
    if len(devices) == 1:
        return network.to(devices[0])
    stack = find_blocks(network)
    path = next(name for name, module in network.named_modules() if module is stack)
    homes = [device for device, count in zip(devices, counts, strict=True) for _ in range(count)]
    device_map: dict[str, Any] = dict.fromkeys(_beside(network, path), devices[0])
    device_map |= {f"{path}.{layer}": device for layer, device in enumerate(homes)}
    return dispatch_model(network, device_map, main_device=devices[0])


def _beside(module: nn.Module, path: str) -> Iterator[str]:
    """The names of all that lies outside the submodule at `path`."""
    step, _, rest = path.partition(".")
    parts = [*module.named_parameters(recurse=False), *module.named_buffers(recurse=False), *module.named_children()]
    yield from (name for name, _ in parts if name != step)
    if rest:
        yield from (f"{step}.{name}" for name in _beside(module.get_submodule(step), rest))


def free_weights(network: Any) -> None:
    """Give their memory back to the GPU, where other jobs can have it. torch would keep it for this process."""
    network.to_empty(device="meta")
    torch.cuda.empty_cache()
