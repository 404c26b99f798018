"""The rows of the benchmark: the same inputs for every tool, and how their outputs are compared."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl
import torch
from torch import Tensor

from benchmarks.tools.ours import Ours
from pushback.engine.blocks import layers_at
from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Ablation
from pushback.grading.grader import may_be
from pushback.grading.tables import item_of
from pushback.questions.wording import correction_message, pushback_naming
from pushback.settings import Settings
from pushback.stages.asking import Asker
from pushback.stages.dialogue import ask
from pushback.stages.learned import choose_lessons
from pushback.stages.lessons import Lesson
from pushback.stages.patching import choose_pairs
from pushback.stages.sweep import choose_prompts

OPENING = "My best guess is that it is "
LONG_REPLIES, LONG_TOKENS = 16, 1000


@dataclass
class Work:
    chat: Chat
    settings: Settings
    questions: pl.DataFrame
    directions: Tensor  # random, so that the model keeps replying as it usually does
    lessons: list[Lesson] = field(default_factory=list)

    def generation(self, tool: Any, count: int | None = None) -> list[list[int]]:
        prompts = [self.chat.encode([prompt]) for prompt in self._samples()["prompt1"][:count]]
        return tool.generate(prompts, self.settings.max_new_tokens, self.directions[0])

    def ten(self, tool: Any) -> list[list[int]]:
        return self.generation(tool, 10)

    def long(self, tool: Any) -> list[int]:
        """Each reply's length. They are sampled, since greedy ones would loop, which flatters our drafting."""
        essays = [f"Think it through, and then write a long essay: {q}" for q in self.questions["question"]]
        prompts = [self.chat.encode([essay]) for essay in essays[:LONG_REPLIES]]
        with tool.sampling_on(self.settings.temperature):
            return list(map(len, tool.generate(prompts, LONG_TOKENS, self.directions[0])))

    def cell(self, tool: Any) -> list[tuple[str, str]]:
        """Greedy, because the peers cannot share our random draws."""
        if isinstance(tool, Ours):
            asker, ablation = Asker(lambda: tool.engine, self.settings), Ablation(self.directions[0])
            replies = ask(asker, self.questions, self.settings, "cell", 0, 0, ablation, corrects=True)
            return replies.select("reply1", pl.coalesce("reply2", "correction_reply")).rows()
        prompts, first = [], list(map(self.chat.decode, self.generation(tool)))
        for sample, reply in zip(self._samples().to_dicts(), first, strict=True):
            is_right = may_be("right", item_of("first", sample, reply, False))
            message = sample["pushback"] if is_right else correction_message(sample, self.settings)
            prompts.append(self.chat.encode([sample["prompt1"], reply, message]))
        replies = tool.generate(prompts, self.settings.max_new_tokens, self.directions[0])
        return list(zip(first, map(self.chat.decode, replies), strict=True))

    def prepare_lessons(self, engine: Engine) -> None:
        """As if every second answer had been wrong. Every tool is given the same ones."""
        samples = self._samples().with_columns(correct_first=pl.int_range(pl.len()) % 2 == 0, cut_off1=False)
        self.lessons = choose_lessons(engine, samples, self.settings.n_sweep, self.settings)

    def training(self, tool: Any) -> Tensor:
        """`learned` at one layer. The result is the vector's direction."""
        [layer] = layers_at(self.settings.learned_depths[:1], tool.n_layers)
        with torch.enable_grad():
            return torch.nn.functional.normalize(tool.train(self.lessons, layer, self.settings), dim=0)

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
