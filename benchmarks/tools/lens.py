"""TransformerLens."""

from functools import partial
from typing import Any

from torch import Tensor
from transformer_lens.model_bridge import TransformerBridge

from benchmarks.tools.padded import PaddedTool, project_out
from pushback.engine.chat import Chat


class TransformerLens(PaddedTool):
    def __init__(self, model: Any, chat: Chat, stop_ids: set[int]) -> None:
        super().__init__(model, chat, stop_ids)
        self.names = [f"blocks.{layer}.hook_out" for layer in range(model.config.num_hidden_layers)]
        self.bridge = TransformerBridge.boot_transformers(
            model.name_or_path, hf_model=model, dtype=model.dtype, device=model.device
        )

    def generate_batch(self, tokens: Tensor, mask: Tensor, limit: int, direction: Tensor | None) -> Tensor:
        attention = [name.replace("hook_out", "hook_attn_out") for name in self.names]
        names = [] if direction is None else ["blocks.0.hook_in", *attention, *self.names]
        with self.bridge.hooks([(name, lambda hidden, hook: project_out(hidden, direction)) for name in names]):
            # Its own `generate` computes logits for the whole prompt, and is slower.
            return self.bridge.original_model.generate(
                tokens, attention_mask=mask, max_new_tokens=limit, **self.decoding
            )

    def block_outputs(self, tokens: Tensor) -> list[Tensor]:
        _, cache = self.bridge.run_with_cache(tokens, names_filter=self.names)
        return [cache[name] for name in self.names]

    def patched_logits(self, tokens: Tensor, edits: dict[int, tuple[Tensor, Tensor, Tensor]]) -> Tensor:
        def overwrite(rows: Tensor, positions: Tensor, values: Tensor, hidden: Tensor, hook: Any) -> Tensor:
            hidden[rows, positions] = values
            return hidden

        hooks = [(self.names[layer], partial(overwrite, *edit)) for layer, edit in edits.items()]
        return self.bridge.run_with_hooks(tokens, fwd_hooks=hooks, logits_to_keep=1)[:, -1]
