"""nnsight."""

from operator import attrgetter
from typing import Any

import nnsight
from torch import Tensor

from benchmarks.tools.padded import PaddedTool, attention_writer, project_out
from pushback.engine.chat import Chat


class Nnsight(PaddedTool):
    def __init__(self, model: Any, chat: Chat, stop_ids: set[int]) -> None:
        super().__init__(model, chat, stop_ids)
        self.traced = nnsight.TransformersModel(model, tokenizer=chat.tokenizer, task="text-generation")

    def generate_batch(self, tokens: Tensor, mask: Tensor, limit: int, direction: Tensor | None) -> Tensor:
        writer = attrgetter(attention_writer(self.model.config))
        in_order = [part for block in self.traced.model.layers for part in (writer(block), block)]
        modules = [] if direction is None else [self.traced.model.embed_tokens, *in_order]
        with self.traced.generate(max_new_tokens=limit, **self.decoding) as tracer:
            with tracer.invoke(input_ids=tokens, attention_mask=mask):
                for _ in tracer.iter[:limit]:
                    for module in modules:
                        module.output = project_out(module.output, direction)
            with tracer.invoke():
                output = tracer.result.save()
        return output

    def block_outputs(self, tokens: Tensor) -> list[Tensor]:
        with self.traced.trace(tokens, logits_to_keep=1):
            outputs = nnsight.save([block.output for block in self.traced.model.layers])
        return outputs

    def patched_logits(self, tokens: Tensor, edits: dict[int, tuple[Tensor, Tensor, Tensor]]) -> Tensor:
        with self.traced.trace(tokens, logits_to_keep=1, use_cache=False):
            for layer, (rows, positions, values) in edits.items():
                self.traced.model.layers[layer].output[rows, positions] = values
            logits = self.traced.output.logits[:, -1].save()
        return logits
