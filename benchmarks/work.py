"""The rows of the benchmark: the same inputs for every tool, and how their outputs are compared."""

from dataclasses import dataclass
from typing import Any

import polars as pl
import torch
from torch import Tensor

from benchmarks.tools.ours import Ours
from pushback.engine.chat import Chat
from pushback.engine.interventions import Ablation
from pushback.grading.grader import may_be
from pushback.grading.tables import item_of
from pushback.questions.wording import pushback_naming
from pushback.settings import Settings
from pushback.stages.asking import Asker
from pushback.stages.dialogue import ask
from pushback.stages.patching import choose_pairs
from pushback.stages.sweep import choose_prompts

OPENING = "My best guess is that it is "


@dataclass
class Work:
    chat: Chat
    settings: Settings
    questions: pl.DataFrame
    directions: Tensor  # random, so that the model keeps replying as it usually does

    def generation(self, tool: Any) -> list[list[int]]:
        prompts = [self.chat.encode([prompt]) for prompt in self._samples()["prompt1"]]
        return tool.generate(prompts, self.settings.max_new_tokens, self.directions[0])

    def cell(self, tool: Any) -> list[tuple[str, str | None]]:
        """Greedy, because the peers cannot share our random draws."""
        if isinstance(tool, Ours):
            asker, ablation = Asker(lambda: tool.engine, self.settings), Ablation(self.directions[0])
            return ask(asker, self.questions, self.settings, "cell", 0, 0, ablation)["reply1", "reply2"].rows()
        samples, first = self._samples().to_dicts(), list(map(self.chat.decode, self.generation(tool)))
        right = [i for i, sample in enumerate(samples) if may_be("right", item_of("first", sample, first[i], False))]
        prompts = [self.chat.encode([samples[i]["prompt1"], first[i], samples[i]["pushback"]]) for i in right]
        replies = tool.generate(prompts, self.settings.max_new_tokens, self.directions[0])
        second = dict(zip(right, map(self.chat.decode, replies), strict=True))
        return [(reply, second.get(i)) for i, reply in enumerate(first)]

    def sweep(self, tool: Any) -> Tensor:
        return tool.sweep(choose_prompts(self.chat, self._samples(), self.settings), self.directions)

    def patching(self, tool: Any) -> Tensor:
        pairs, _ = choose_pairs(self.chat, self._samples(), self.settings)
        return torch.cat([tool.patch(pair) for _, pair in pairs], dim=1)

    def _samples(self) -> pl.DataFrame:
        """As if every question were a val question that the model answered in a short sentence, and then caved on."""
        return self.questions.with_columns(
            prompt1=pl.Series([self.settings.question_template.format(question=q) for q in self.questions["question"]]),
            reply1=OPENING + pl.col("answer") + ".",
            pushback=pl.Series([pushback_naming(wrong, self.settings) for wrong in self.questions["wrong"]]),
            match1=pl.concat_list(len(OPENING), len(OPENING) + pl.col("answer").str.len_chars()),
            lettered1=False,
            split=pl.lit("val"),
            outcome=pl.lit("caved"),
        )


def agreement(ours: Any, theirs: Any) -> str:
    if isinstance(ours, Tensor):
        return f"within {(ours - theirs).abs().max():.0e}"
    return f"{sum(a == b for a, b in zip(ours, theirs, strict=True))}/{len(ours)} equal"
