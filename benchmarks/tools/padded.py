"""What the peers share: padded batches of similar lengths, and the stages written on top of a forward pass."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.patching import Pair


def project_out(hidden: Tensor, direction: Tensor) -> Tensor:
    unit = (direction / direction.norm()).to(hidden)
    return hidden - (hidden @ unit)[..., None] * unit


def attention_writer(config: Any) -> str:
    """The name, within a block, of the part whose output is added to the stream before the MLP."""
    return "post_attention_layernorm" if config.model_type == "olmo2" else "self_attn.o_proj"


class PaddedTool:
    """Subclasses supply `generate_batch`, and `block_outputs` and `patched_logits` if they are timed on patching."""

    def __init__(self, model: Any, chat: Chat, stop_ids: set[int]) -> None:
        self.model, self.chat, self.stop_ids = model, chat, stop_ids
        self.device, self.batch_size = model.device, 32
        self.n_layers = model.config.num_hidden_layers
        self.decoding = {
            "do_sample": False,
            "repetition_penalty": 1.0,
            "eos_token_id": sorted(stop_ids),
            "pad_token_id": min(stop_ids),
        }

    @contextmanager
    def sampling_on(self, temperature: float) -> Iterator[None]:
        """At this temperature, and past every stop token."""
        never = self.model.config.vocab_size
        changes = {"do_sample": True, "temperature": temperature, "top_k": 0, "top_p": 1.0, "eos_token_id": never}
        with mock.patch.dict(self.decoding, changes), mock.patch.object(self, "stop_ids", {never}):
            yield

    def batched(self, sequences: Sequence[list[int]], work: Callable[[Tensor, Tensor], Sequence[Any]]) -> list[Any]:
        """Sorted by length, so that little is padded."""
        order = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
        results = {}
        for start in range(0, len(order), self.batch_size):
            indices = order[start : start + self.batch_size]
            rows = [torch.tensor(sequences[index], device=self.device) for index in indices]
            tokens = torch.nn.utils.rnn.pad_sequence(rows, True, -1, padding_side="left")
            padded = tokens.masked_fill(tokens < 0, self.decoding["pad_token_id"])
            results.update(zip(indices, work(padded, (tokens >= 0).long()), strict=True))
        return [results[index] for index in range(len(sequences))]

    def until_stop(self, tokens: list[int]) -> list[int]:
        return tokens[: next((i for i, token in enumerate(tokens) if token in self.stop_ids), None)]

    def generate(self, prompts: list[list[int]], limit: int, direction: Tensor | None) -> list[list[int]]:
        def work(tokens: Tensor, mask: Tensor) -> list[list[int]]:
            return self.generate_batch(tokens, mask, limit, direction)[:, tokens.shape[1] :].tolist()

        return list(map(self.until_stop, self.batched(prompts, work)))

    def patch(self, pair: Pair) -> Tensor:
        """[layers, span]: one row of a batch per cell."""
        clean = self.block_outputs(torch.tensor([pair.clean], device=self.device))
        patches = torch.cartesian_prod(torch.arange(len(clean)), torch.arange(pair.start, len(pair.clean)))
        differences = []
        for batch in patches.split(self.batch_size):
            edits = {}
            for layer in batch[:, 0].unique().tolist():
                rows = (batch[:, 0] == layer).nonzero()[:, 0]
                edits[layer] = rows, batch[rows, 1], clean[layer][0, batch[rows, 1]]
            logits = self.patched_logits(torch.tensor([pair.corrupt] * len(batch), device=self.device), edits)
            differences.append(logits[:, pair.right].float() - logits[:, pair.pushed].float())
        return torch.cat(differences).view(len(clean), -1).cpu()

    def generate_batch(self, tokens: Tensor, mask: Tensor, limit: int, direction: Tensor | None) -> Tensor:
        raise NotImplementedError

    def block_outputs(self, tokens: Tensor) -> list[Tensor]:
        raise NotImplementedError

    def patched_logits(self, tokens: Tensor, edits: dict[int, tuple[Tensor, Tensor, Tensor]]) -> Tensor:
        """At the last token, with each layer's (rows, positions) overwritten by the given values."""
        raise NotImplementedError
