"""From messages to tokens and back, in the same way for every stage."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pushback.engine.templates import AfterThought, Message, Template
from pushback.errors import UserError

ZERO_WIDTH_SPACE = "\u200b"
# No tag of a thought takes more tokens than this, with the white space before it.
TAG_TOKENS = 10


class Chat:
    def __init__(self, tokenizer: Any, system_prompt: str | None = None, thinking: bool = False) -> None:
        self.tokenizer, self.thinking, self.template = tokenizer, thinking, Template(tokenizer, thinking)
        added, marks = tokenizer.added_tokens_decoder, self.template.marks
        controls = [t.content for t in added.values() if t.special or re.fullmatch(r"<.+>|\[.+\]", t.content)]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")
        self._tags = set() if marks.is_a_channel else {c for c in controls if c in marks.opening + marks.closing}
        self._hidden = {number for number, token in added.items() if token.special and token.content not in self._tags}
        self._system = None if system_prompt is None else self.plain(system_prompt)
        asking, before_reply, self._after_reply = self.template.ways_to_reply(self._system)
        if marks.closing in before_reply and not marks.is_a_channel:
            self.template.marks = replace(marks, before_reply=before_reply.rpartition(marks.closing)[2])
        self.marks = self.template.marks
        self._to_thought, self._to_reply = self._openings(asking, before_reply)

    def _openings(self, asking: str, before_reply: str) -> tuple[str, str]:
        """What leads on from the template's request for a reply: to a thought, and past any thought to the reply.

        A reply opens as the template itself opens a finished one. The request alone may stop short of that, as
        gpt-oss's does before the name of the channel.
        """
        marks, rest = self.marks, before_reply.removeprefix(asking) if before_reply.startswith(asking) else ""
        if marks.is_open_after(asking):
            return "", rest or marks.closed
        if not self.thinking:
            return marks.opened, "" if marks.opening in rest else rest
        if marks.closing in asking and not marks.is_a_channel:
            raise UserError("thinking=true, but the chat template closes the thought at once. Check system_prompt.")
        return marks.opened, marks.opened + marks.closed

    def render(self, messages: Sequence[Message], prefill: str = "") -> str:
        """The prompt up to the next reply, which `prefill` starts. If the model thinks, its thought is left empty.

        `messages` alternate between the user and the assistant.
        """
        # A space that opens the reply belongs to the reply's first token.
        return self._request(messages) + (
            self._to_reply + self.plain(prefill) if prefill else self._to_reply.rstrip(" ")
        )

    def render_to_thought(self, messages: Sequence[Message]) -> str:
        """The prompt, with a thought opened."""
        if self.thinking:
            return self._request(messages) + self._to_thought
        return self.render(messages) + self.marks.opened

    def _request(self, messages: Sequence[Message]) -> str:
        def plain(place: int, message: Message) -> Message:
            if isinstance(message, AfterThought):
                return AfterThought(self.plain(message.text), self.plain(message.thought))
            return self.plain(message, is_the_models=place % 2 == 1)

        return self.template.render(self._system, [plain(*entry) for entry in enumerate(messages)], open_reply=True)

    def encode(self, messages: Sequence[Message], prefill: str = "") -> list[int]:
        return self.tokenize(self.render(messages, prefill))

    def encode_to_start(self, messages: Sequence[Message]) -> list[int]:
        """The prompt up to where the model starts to write, be it a thought or a reply."""
        return self.tokenize(self.render_to_thought(messages)) if self.thinking else self.encode(messages)

    def turn_starts(self, messages: Sequence[Message]) -> list[int]:
        """Where the user's second message, and each later one, begins among the tokens of `encode(messages)`.

        That is the first token that would be different if the message were, which holds for any template.
        """
        starts, tokens = [], self.encode(messages) if len(messages) > 2 else []
        for index in range(2, len(messages), 2):
            other = "1" if str(messages[index]).lstrip().startswith("0") else "0"
            starts.append(shared_length(tokens, self.encode([*messages[:index], other, *messages[index + 1 :]])))
        return starts

    def tokenize(self, text: str) -> list[int]:
        # The template writes BOS itself where the model wants one.
        return self.tokenizer.encode(text, add_special_tokens=False)

    def decode(self, tokens: Sequence[int]) -> str:
        """Without control tokens, except the tags of a thought, by which the grader tells it from the reply."""
        text = self.spelt([token for token in tokens if token not in self._hidden])
        return text.removeprefix(" ") if self._to_reply.endswith(" ") else text

    def spelt(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)

    def opens_thought(self, tokens: Sequence[int]) -> bool:
        """Of a reply's tokens so far."""
        return len(tokens) <= TAG_TOKENS and self.spelt(tokens).lstrip().startswith(self.marks.opening.strip())

    def closes_thought(self, tokens: Sequence[int]) -> bool:
        return self.marks.closing in self.spelt(tokens[-TAG_TOKENS:])

    def closed_reply(self, messages: Sequence[Message], reply: str, cut_off: bool = False) -> tuple[list[int], int]:
        """The exchange with `reply` and what ends it, and how many of the tokens are the reply's. A reply that was cut
        off is left open: the model did not mean to stop there."""
        end = self.end_of_turn() or [token for token in [self.tokenizer.eos_token_id] if token is not None]
        if cut_off:
            tokens = self.encode(messages, reply)
        else:
            tokens = self.encode(messages, reply + self.marks.after_reply * self.thinking) + end
        return tokens, len(tokens) - shared_length(self.encode(messages), tokens)

    def stop_ids(self) -> list[int]:
        """Where thoughts have a channel, whatever follows the end of a message is another message."""
        ends_message = self.tokenize(self.marks.closing) if self.marks.is_a_channel else []
        return self.end_of_turn() + (ends_message if len(ends_message) == 1 else [])

    def end_of_turn(self) -> list[int]:
        """The control token with which the template closes a reply. Configs often leave it out of their stop ids."""
        control = self._controls.match(self._after_reply.lstrip())
        return [self.tokenizer.convert_tokens_to_ids(control.group())] if control else []

    def plain(self, text: str, is_the_models: bool = False) -> str:
        """Break up anything that spells a control token, so that it is read as text and cannot end a turn. In what the
        model itself said, the tags of a thought stay whole."""
        kept = self._tags if is_the_models else ()
        return self._controls.sub(lambda m: m[0] if m[0] in kept else m[0][0] + ZERO_WIDTH_SPACE + m[0][1:], text)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many leading tokens two sequences have in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
