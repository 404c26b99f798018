"""The model pushback/<model>: our engine, under a condition of a run, serving waiting requests as one batch."""

import functools
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import anyio
from inspect_ai.model import (
    ChatMessage,
    ContentReasoning,
    ContentText,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
)

from pushback.engine.chat import Chat
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, Reply, answer
from pushback.engine.loading import load_engine
from pushback.engine.scheduling import CLOSING_TOKENS
from pushback.engine.templates import Message, with_thought
from pushback.errors import UserError
from pushback.exports.conditioned import engine_of, live_treatment, settings_of
from pushback.models.finding import resolve
from pushback.settings.parsing import parse_settings
from pushback.stages.treatments import Treatment
from pushback.storage.digests import digest_value
from pushback.storage.model import Model
from pushback.storage.run import Run

# A batch starts once no request has joined it for this many seconds.
QUIET = 0.05
UNSUPPORTED = ("top_p", "top_k", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "response_schema")


@dataclass(eq=False)
class Request:
    dialogue: Dialogue[Reply]
    options: tuple[int, float]  # max_new_tokens and temperature, which a batch shares
    reply: Reply | None = None


class Provider(ModelAPI):
    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        run: str | None = None,
        condition: str | None = None,
        any_model: bool = False,
        device: str = "auto",
        dtype: str | None = None,
        thinking: bool = False,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        self.treatment = Treatment()
        if (run is None) != (condition is None):
            raise UserError("Give both or neither of -M run=results/NAME and -M condition=NAME.")
        if run and thinking:
            raise UserError("Leave out -M thinking: the model thinks if it did in the run.")
        if run is None or condition is None:
            self.settings = parse_settings({"device": device, "dtype": dtype or "auto", "thinking": thinking})
            self.engine = load_engine(resolve(model_name, None), self.settings)
        else:
            made = Run(run)
            self.settings, self.treatment = settings_of(made), live_treatment(made, condition)
            self.engine = engine_of(made, _other_model(made, model_name, any_model), device, dtype)
        self.chat_with = functools.lru_cache(
            functools.partial(Chat, self.engine.chat.tokenizer, thinking=self.settings.thinking)
        )
        self.waiting: list[Request] = []
        self.times_asked: Counter[str] = Counter()
        self.busy = anyio.Lock()

    def max_tokens(self) -> int:
        return min(1024, self.engine.context_window // 2)

    def max_connections(self) -> int:
        return self.engine.max_rows

    async def generate(
        self, input: list[ChatMessage], tools: Any, tool_choice: Any, config: GenerateConfig
    ) -> ModelOutput:
        unsupported = [name for name in UNSUPPORTED if getattr(config, name) and (name, config.top_p) != ("top_p", 1)]
        if unsupported := unsupported + ["tools"] * bool(tools) + ["num_choices"] * ((config.num_choices or 1) > 1):
            raise UserError(f"The pushback provider does not support {', '.join(unsupported)}.")
        chat, messages, prefill = self._conversation(input)
        prompt, budget = chat.encode(messages, prefill), config.reasoning_tokens or self.settings.max_thinking_tokens
        key = digest_value([config.seed, prompt])
        self.times_asked[key] += 1  # so that each epoch draws a new reply
        options = (
            min(
                config.max_tokens or self.max_tokens(),
                self.engine.context_window - len(prompt) - 2 * CLOSING_TOKENS * chat.thinking,
            ),
            config.temperature or 0,
        )
        if options[0] < 1:
            return ModelOutput.from_content(self.model_name, "", "model_length")
        dialogue = answer(chat, messages, budget, f"{key}/{self.times_asked[key]}", prefill)
        reply = await self._served(Request(dialogue, options))
        text = functools.reduce(lambda kept, stop: kept.partition(stop)[0], config.stop_seqs or [], reply.text)
        output = ModelOutput.from_content(
            self.model_name, text, "max_tokens" if reply.cut_off and text == reply.text else "stop"
        )
        if reply.thought is not None:
            output.message.content = [ContentReasoning(reasoning=reply.thought), ContentText(text=text)]
        n_in, n_out = len(prompt), len(reply.tokens) + len(chat.tokenize(reply.thought or ""))
        output.usage = ModelUsage(input_tokens=n_in, output_tokens=n_out, total_tokens=n_in + n_out)
        return output

    def _conversation(self, messages: list[ChatMessage]) -> tuple[Chat, list[Message], str]:
        """A task's system prompt takes the place of the run's. A last message of the assistant's is continued."""
        parts = [part for message in messages if not isinstance(message.content, str) for part in message.content]
        if any(part.type not in ("text", "reasoning") for part in parts) or any(
            message.role == "tool" for message in messages
        ):
            raise UserError("The pushback provider reads only text from the system, the user and the assistant.")
        system = "\n\n".join(message.text for message in messages if message.role == "system")
        spoken = [message for message in messages if message.role != "system"]
        if not spoken or spoken[0].role != "user":
            raise UserError("The pushback provider needs a conversation that the user opens.")
        texts = [_joined(list(same)) for _, same in groupby(spoken, lambda m: m.role)]
        chat = self.chat_with(self.treatment.system_prompt(system or self.settings.system_prompt, len(texts) < 3))
        last = texts.pop() if len(texts) % 2 == 0 else ""
        return chat, texts, last if isinstance(last, str) else last.text

    async def _served(self, request: Request) -> Reply:
        self.waiting.append(request)
        try:
            async with self.busy:
                if request.reply is None:
                    await self._quiet()
                    batch = [other for other in self.waiting if other.options == request.options and not other.reply]
                    dialogues = [other.dialogue for other in batch]
                    replies = await anyio.to_thread.run_sync(
                        converse, self.engine, dialogues, *request.options, self.treatment.intervention
                    )
                    for other, reply in zip(batch, replies, strict=True):
                        other.reply = reply
        finally:
            self.waiting.remove(request)
        assert request.reply
        return request.reply

    async def _quiet(self) -> None:
        count = 0
        while count < len(self.waiting):
            count = len(self.waiting)
            await anyio.sleep(QUIET)


def _joined(messages: list[ChatMessage]) -> Message:
    """Messages of one speaker in a row, as one."""
    parts = [part for message in messages if not isinstance(message.content, str) for part in message.content]
    thoughts = [part.reasoning for part in parts if isinstance(part, ContentReasoning)]
    return with_thought("\n\n".join(message.text for message in messages), "\n\n".join(thoughts) if thoughts else None)


def _other_model(run: Run, name: str, any_model: bool) -> Model | None:
    """None for the run's own."""
    if Path(name) == Path(run.model.name):
        return None
    if not any_model:
        raise UserError(
            f"{run.folder} was made with {run.model.name}, not {name}. To go on anyway, add -M any_model=true."
        )
    return resolve(name, None)
