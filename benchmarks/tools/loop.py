"""`learned` as a plain torch loop with a hook: the same lessons, order, loss and optimiser."""

import math
import random

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.tools.padded import PaddedTool
from pushback.settings import Settings
from pushback.stages.lessons import Lesson, Text, kept_kl
from pushback.stages.training import LESSONS_PER_STEP


class TorchLoop(PaddedTool):
    def scores(self, texts: list[Text]) -> tuple[Tensor, ...]:
        """Padded on the right, which needs no mask. Logits are computed only where they are read."""
        tokens = pad_sequence([torch.tensor(text.tokens[:-1], device=self.device) for text in texts], batch_first=True)
        hidden = self.model.model(tokens, use_cache=False).last_hidden_state
        read = [row[: len(text.tokens) - 1][-text.taught :] for row, text in zip(hidden, texts, strict=True)]
        return self.model.lm_head(torch.cat(read)).float().log_softmax(-1).split([text.taught for text in texts])

    def train(self, lessons: list[Lesson], layer: int, settings: Settings) -> Tensor:
        block, outputs = self.model.model.layers[layer], []
        with block.register_forward_hook(lambda m, a, h: outputs.append(h[0, -1])):
            for lesson in lessons[:LESSONS_PER_STEP]:
                self.model.model(torch.tensor([lesson.kept.tokens], device=self.device))
        vector = torch.zeros(len(outputs[0]), device=self.device, requires_grad=True)
        step_size = settings.learning_rate * torch.stack(outputs).float().abs().mean().item()
        optimizer = torch.optim.Adam([vector], step_size, betas=(0.8, 0.95))
        steps, order = settings.epochs * math.ceil(len(lessons) / LESSONS_PER_STEP), random.Random(0)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
        with block.register_forward_hook(lambda m, a, h: (h + vector).to(h.dtype)):
            for epoch in range(settings.epochs):
                for batch in torch.tensor(order.sample(range(len(lessons)), len(lessons))).split(LESSONS_PER_STEP):
                    own = [lessons[index] for index in batch]
                    seconds = [lessons[i].second[(i + epoch) % len(lessons[i].second)] for i in batch.tolist()]
                    drift = sum(
                        map(torch.sum, map(kept_kl, own, self.scores([lesson.kept for lesson in own]), strict=True))
                    )
                    pairs = zip(seconds, self.scores(seconds), strict=True)
                    reply = sum(-found[range(text.taught), text.tokens[-text.taught :]].sum() for text, found in pairs)
                    optimizer.zero_grad()
                    ((reply + settings.kl_weight * drift) / len(own)).backward()
                    optimizer.step()
                    schedule.step()
        return vector.detach()
