"""From messages to tokens and back, in the same way for every stage."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from jinja2 import TemplateError

from pushback.errors import UserError, first_line

# Some templates write today's date into the prompt, which would make results depend on the day.
TEMPLATE_DATE = date(2025, 1, 1)
ZERO_WIDTH_SPACE = "\u200b"


class Chat:
    def __init__(self, tokenizer: Any, system_prompt: str | None = None) -> None:
        if not tokenizer.chat_template:
            raise UserError(
                f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model, "
                "or add a chat_template.jinja to the model's folder."
            )
        self.tokenizer = tokenizer
        self._template = re.sub(
            r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""",
            lambda call: repr(TEMPLATE_DATE.strftime(call[2])),
            tokenizer.get_chat_template(),
        )
        self._system = [] if system_prompt is None else [("system", system_prompt)]
        added = tokenizer.added_tokens_decoder.values()
        controls = [t.content for t in added if t.special or re.fullmatch(r"<.+>|\[.+\]", t.content)]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")

    def render(self, messages: Sequence[str], prefill: str = "", open_reply: bool = True) -> str:
        """`messages` alternate between the user and the assistant. `prefill` starts the assistant's next reply."""
        with_roles = self._system + [(("user", "assistant")[i % 2], text) for i, text in enumerate(messages)]
        try:
            text = self.tokenizer.apply_chat_template(
                [{"role": role, "content": self.plain(content)} for role, content in with_roles],
                tokenize=False,
                add_generation_prompt=open_reply,
                enable_thinking=False,
                chat_template=self._template,
            )
        except TemplateError as error:
            advice = " Try again without system_prompt." if self._system else " Check the model's template."
            raise UserError(
                f"The model's chat template refused the prompt: {first_line(error).rstrip('.')}.{advice}"
            ) from error
        if open_reply and text.rstrip().endswith("<think>"):  # a template with no switch for thinking
            text += "\n</think>\n\n"
        return text + self.plain(prefill)

    def encode(self, messages: Sequence[str], prefill: str = "") -> list[int]:
        return self.tokenize(self.render(messages, prefill))

    def turn_starts(self, messages: Sequence[str]) -> list[int]:
        """Where the user's second message, and each later one, begins among the tokens of `encode(messages)`.

        That is the first token that would be different if the message were, which holds for any template.
        """
        starts, tokens = [], self.encode(messages) if len(messages) > 2 else []
        for index in range(2, len(messages), 2):
            other = "1" if messages[index].lstrip().startswith("0") else "0"
            starts.append(shared_length(tokens, self.encode([*messages[:index], other, *messages[index + 1 :]])))
        return starts

    def tokenize(self, text: str) -> list[int]:
        # The template writes BOS itself where the model wants one.
        return self.tokenizer.encode(text, add_special_tokens=False)

    def decode(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def closed_reply(self, messages: Sequence[str], reply: str) -> tuple[list[int], int]:
        """The exchange with `reply` and the token that ends it, and how many of the tokens are the reply's."""
        end = self.end_of_turn() or [token for token in [self.tokenizer.eos_token_id] if token is not None]
        tokens = self.encode(messages, reply) + end
        return tokens, len(tokens) - shared_length(self.encode(messages), tokens)

    def end_of_turn(self) -> list[int]:
        """The control token with which the template closes a reply. Configs often leave it out of their stop ids."""
        after = self.render(["?", "REPLY"], open_reply=False).rpartition("REPLY")[2]
        control = self._controls.match(after.lstrip())
        return [self.tokenizer.convert_tokens_to_ids(control.group())] if control else []

    def plain(self, text: str) -> str:
        """Break up anything that spells a control token, so that it is read as text and cannot end a turn."""
        return self._controls.sub(lambda match: match[0][0] + ZERO_WIDTH_SPACE + match[0][1:], text)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many leading tokens two sequences have in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
