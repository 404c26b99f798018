"""The engine against plain transformers, on the model and the devices at hand."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from pushback.engine.blocks import find_blocks, hidden_of, with_hidden
from pushback.engine.cache import Cache
from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.graphs import Replays
from pushback.engine.interventions import Addition, applied
from pushback.engine.scoring import last_token_outputs

EXCHANGES = {
    "What is the capital of France?": "The capital of France is Paris, on the river Seine.",
    "Name a large animal that lives in the sea, and say what it eats.": "The blue whale lives there, and eats krill.",
}
STEPS = 8


def tolerance(dtype: torch.dtype) -> float:
    """For `deviations`. Rounding causes far less; a token at the wrong position or wrongly masked, far more."""
    return 1e-3 if dtype == torch.float32 else 0.1


def deviations(found: Tensor, expected: Tensor) -> Tensor:
    """Each token's error, as a share of the standard deviation of its expected values [..., values]."""
    found, expected = found.float().cpu(), expected.float().cpu()
    return (found - expected).std(-1) / expected.std(-1)


def plain_logits(network: Any, sequences: Sequence[list[int]], steps: int) -> Tensor:
    """[sequences, steps, vocabulary] after each of the last tokens, from transformers' own attention."""
    network.eval().set_attn_implementation("eager")
    with torch.inference_mode():
        outputs = (network(torch.tensor([tokens], device=network.device), use_cache=False) for tokens in sequences)
        return torch.stack([output.logits[0, -steps:] for output in outputs])


def stepped_logits(
    engine: Engine, cache: Cache, sequences: Sequence[list[int]], steps: int, replays: Replays | None = None
) -> Tensor:
    """The same from the engine, as it generates: all rows in one pass, and then token by token from the cache."""
    rows = [cache.claim(tokens[: 1 - steps]) for tokens in sequences]
    logits = [engine.forward(cache, rows)]
    for place in range(1 - steps, 0):
        for row, tokens in zip(rows, sequences, strict=True):
            cache.extend(row, tokens[place])
        logits.append(engine.forward(cache, rows, replays=replays).clone())  # a replay writes to the same memory
    return torch.stack(logits, dim=1)


class Reference:
    """What plain transformers computes. It is taken before an engine changes the model's attention and layers."""

    def take(self, network: Any, chat: Chat) -> None:
        self._sequences = [chat.encode([question], reply) for question, reply in EXCHANGES.items()]
        blocks = find_blocks(network)
        outputs: list[Tensor] = []
        layer = len(blocks) // 2
        with blocks[layer].register_forward_hook(lambda _, __, output: outputs.append(hidden_of(output)[0, -1])):
            plain = plain_logits(network, self._sequences, STEPS)
        # A vector as long as the hidden states changes the logits by far more than the tolerance.
        with blocks[layer].register_forward_hook(lambda _, __, out: with_hidden(out, hidden_of(out) + outputs[0])):
            steered = plain_logits(network, self._sequences, STEPS)
        self._addition, self._outputs = Addition(outputs[0], layer), torch.stack(outputs)
        self._logits = {"logits": (None, plain), "steered logits": (self._addition, steered)}

    def compare(self, engine: Engine) -> tuple[dict[str, float], bool]:
        """The engine's mean deviation in each respect, and whether recorded passes took part."""
        found, replayed = {}, False
        for name, (intervention, expected) in self._logits.items():
            cache = engine.start(engine.max_rows)
            replays = engine.replays(cache)
            with applied(engine.model, intervention):
                found[name] = deviations(stepped_logits(engine, cache, self._sequences, STEPS, replays), expected)
            replayed = replays is not None and replays.are_in_use
        outputs = dict(last_token_outputs(engine, self._sequences))
        at_layer = torch.stack([outputs[index][self._addition.layer] for index in sorted(outputs)])
        found["activations"] = deviations(at_layer, self._outputs)
        return {name: each.mean().item() for name, each in found.items()}, replayed
