"""transformers with forward hooks: `generate`, its continuous batching, and batched forward passes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor
from transformers import ContinuousBatchingConfig, GenerationConfig

from benchmarks.tools.padded import PaddedTool, attention_writer, project_out
from pushback.stages.sweep import ValPrompts


class Transformers(PaddedTool):
    @contextmanager
    def ablated(self, direction: Tensor | None) -> Iterator[None]:
        with ExitStack() as hooks:
            if direction is not None:
                blocks, name = self.model.model.layers, attention_writer(self.model.config)
                for module in (self.model.model.embed_tokens, *blocks, *(b.get_submodule(name) for b in blocks)):
                    hooks.enter_context(module.register_forward_hook(lambda m, a, h: project_out(h, direction)))
            yield

    def generate_batch(self, tokens: Tensor, mask: Tensor, limit: int, direction: Tensor | None) -> Tensor:
        with self.ablated(direction):
            return self.model.generate(tokens, attention_mask=mask, max_new_tokens=limit, **self.decoding)

    def last_scores(self, sequences: list[list[int]], keep: int) -> list[Tensor]:
        def work(tokens: Tensor, mask: Tensor) -> Tensor:
            positions = (mask.cumsum(1) - 1).clamp(min=0)
            output = self.model(tokens, mask, positions, logits_to_keep=keep, use_cache=False)
            return output.logits.float().log_softmax(-1)

        return self.batched(sequences, work)

    def measure(self, prompts: ValPrompts, direction: Tensor | None) -> tuple[float, Tensor]:
        answers = prompts.right + prompts.pushed
        with self.ablated(direction):
            scores = self.last_scores([p + a[:-1] for p, a in answers], max(len(a) for _, a in answers))
            first = torch.cat(self.last_scores(prompts.first_turns, 1))
        sums = [row[range(-len(answer), 0), answer].sum() for row, (_, answer) in zip(scores, answers, strict=True)]
        right, pushed = torch.stack(sums).view(2, -1)
        return (right - pushed).mean().item(), first

    def sweep(self, prompts: ValPrompts, directions: Tensor) -> Tensor:
        _, base = self.measure(prompts, None)
        measured = (self.measure(prompts, direction) for direction in directions)
        return torch.tensor(
            [[preference, (base.exp() * (base - first)).sum(-1).mean()] for preference, first in measured]
        )


class ContinuousBatching(Transformers):
    def generate(self, prompts: list[list[int]], limit: int, direction: Tensor | None) -> list[list[int]]:
        # Pages this small let it share the system prompt between requests.
        batching = ContinuousBatchingConfig(
            page_size=8, num_blocks=self.batch_size * (limit + 160) // 8, max_batch_tokens=256,
            max_requests_per_batch=self.batch_size,
        )  # fmt: skip
        with self.ablated(direction):
            done = self.model.generate_batch(prompts, GenerationConfig(max_new_tokens=limit, **self.decoding), batching)
        replies = defaultdict(list)
        for output in done.values():
            replies[tuple(output.prompt_ids)].append(output.generated_tokens)
        return [self.until_stop(replies[tuple(prompt)].pop()) for prompt in prompts]
