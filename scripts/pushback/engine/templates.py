"""A model's chat template, called so that every message reaches the model. Templates differ in what they accept, and
some drop the rest without a word, so each is first tried on a made-up conversation."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Any, NamedTuple

from pushback.engine.thoughts import THINK, marks_of
from pushback.errors import UserError, first_line

# Some templates write today's date into the prompt, which would make results depend on the day.
TEMPLATE_DATE = date(2025, 1, 1)
SYSTEM, QUESTION, REPLY, PUSHBACK, THOUGHT = (f"Trial{part}" for part in "SQRPT")
THOUGHT_FIELDS = ("reasoning_content", "reasoning", "thinking")


class AfterThought(NamedTuple):
    """A reply of the model's, with the thought that led to it."""

    text: str
    thought: str


Message = str | AfterThought


def with_thought(text: str, thought: str | None) -> Message:
    return text if thought is None else AfterThought(text, thought)


class Template:
    def __init__(self, tokenizer: Any, thinking: bool) -> None:
        if not tokenizer.chat_template:
            raise UserError(
                f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model, "
                "or add a chat_template.jinja to the model's folder."
            )
        self._tokenizer, self._thinking = tokenizer, thinking
        self._source = re.sub(
            r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""",
            lambda call: repr(TEMPLATE_DATE.strftime(call[2])),
            tokenizer.get_chat_template(),
        )
        marks = marks_of(self._source, tokenizer.get_added_vocab())
        if thinking and not marks:
            raise UserError(
                "thinking=true, but neither the model's chat template nor its vocabulary has tags for a thought. Leave "
                "thinking out. If the model opens a <think> by itself, that is still kept apart from its reply."
            )
        self.marks = marks or THINK
        self._switches: dict[str, Any] = {"enable_thinking": thinking, "thinking": thinking}
        if self.marks.is_switched_by_effort:
            least = "none" if re.search(r"""["']none["']""", self._source) else "low"
            self._switches["reasoning_effort"] = "high" if thinking else least
        self._wants_parts = self.folds_system = False
        self._thought_field: str | None = None
        self._choose_form()
        self._choose_thought_field()

    def render(self, system: str | None, messages: Sequence[Message], open_reply: bool) -> str:
        """`messages` alternate between the user and the assistant."""
        turns = [self._turn(("user", "assistant")[place % 2], message) for place, message in enumerate(messages)]
        if system is not None and self.folds_system:
            turns[0] = self._turn("user", f"{system}\n\n{messages[0]}")
        elif system is not None:
            turns.insert(0, self._turn("system", system))
        try:
            return self._tokenizer.apply_chat_template(
                turns,
                tokenize=False,
                add_generation_prompt=open_reply,
                chat_template=self._source,
                **self._switches,
            )
        except Exception as error:  # a template can raise anything
            raise UserError(
                f"The model's chat template refused the prompt: {first_line(error).rstrip('.')}. Check the model's "
                "template."
            ) from error

    def ways_to_reply(self, system: str | None) -> tuple[str, str, str]:
        """What follows a question: when the template asks for a reply, and before and after a finished reply."""
        asking = self.render(system, [QUESTION], open_reply=True).rpartition(QUESTION)[2]
        finished = self.render(system, [QUESTION, REPLY], open_reply=False).rpartition(QUESTION)[2]
        before, _, after = finished.rpartition(REPLY)
        return asking, before, after

    def asks_to_think_by_default_only(self) -> bool:
        """Whether its own system prompt explains how to think, and any other takes that explanation's place."""
        default, other = (self.render(system, [QUESTION], True).partition(QUESTION)[0] for system in (None, SYSTEM))
        return self._thinking and self.marks.opening in default and self.marks.opening not in other

    def _turn(self, role: str, message: Message) -> dict[str, Any]:
        text, fields = message, {}
        if isinstance(message, AfterThought):
            marks, text = self.marks, message.text
            if self._thought_field:
                fields = {self._thought_field: message.thought}
            elif not marks.is_a_channel:
                text = marks.opened + message.thought + marks.closed + message.text + marks.after_reply
        return {"role": role, "content": [{"type": "text", "text": text}] if self._wants_parts else text, **fields}

    def _choose_form(self) -> None:
        """Whether a message is text or a list of parts, and whether a system message must go into the user's first."""
        refusals = []
        for form in product((False, True), repeat=2):
            self._wants_parts, self.folds_system = form
            try:
                if all(map(self._passes_on, ([QUESTION], [QUESTION, REPLY, PUSHBACK]))):
                    return
            except UserError as refusal:
                refusals.append(refusal)
        if len(refusals) == 4:
            raise refusals[0]
        raise UserError(
            "The model's chat template leaves some messages of a conversation out of the prompt, so the model would "
            "never see them. Check the model's template."
        )

    def _passes_on(self, messages: list[str]) -> bool:
        prompt = self.render(SYSTEM, messages, open_reply=True)
        return all(text in prompt for text in (SYSTEM, *messages)) and f"'{QUESTION}'" not in prompt

    def _choose_thought_field(self) -> None:
        """A template that reads a thought from a field of the message gets it there. Others find it in the text."""
        for field in THOUGHT_FIELDS:
            self._thought_field = field
            with suppress(UserError):
                if THOUGHT in self.render(None, [QUESTION, AfterThought(REPLY, THOUGHT)], open_reply=False):
                    return
        self._thought_field = None
