"""A dialogue is a generator: it yields a turn, is sent the model's reply, and so on until it returns its result."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace

from pushback.engine.chat import Chat
from pushback.engine.templates import Message


@dataclass(frozen=True)
class Turn:
    prompt: list[int]
    key: str = ""  # with the step, decides the random draws
    turn_starts: Sequence[int] = ()  # as `Chat.turn_starts` gives them
    limit: int | None = None  # in place of max_new_tokens, as far as a reply still fits the context window
    ends_with: Callable[[Sequence[int]], bool] | None = None  # is given the tokens so far, and can end the reply

    @classmethod
    def after(cls, chat: Chat, messages: Sequence[Message], key: str = "", prefill: str = "") -> Turn:
        return cls(chat.encode(messages, prefill), key, chat.turn_starts(messages))


@dataclass(frozen=True)
class Reply:
    tokens: list[int]  # without the stop token
    text: str
    cut_off: bool
    thought: str | None = None  # only `answer` gives one
    thought_cut_off: bool | None = None


type Dialogue[T] = Generator[Turn, Reply, T]


def single(turn: Turn) -> Dialogue[Reply]:
    return (yield turn)


def answer(
    chat: Chat, messages: Sequence[Message], max_thinking_tokens: int, key: str = "", prefill: str = ""
) -> Dialogue[Reply]:
    """The next reply, with its thought apart. A thought that reaches its budget is closed, and the model then answers.
    That also holds for a thought that the model opens unasked. A prefilled reply has none."""
    turn = Turn.after(chat, messages, key, prefill)
    if prefill:
        return (yield turn)
    if not chat.thinking:
        reply = yield replace(turn, ends_with=chat.opens_thought)
        if not chat.opens_thought(reply.tokens):
            return reply
    opened, marks = chat.render_to_thought(messages), chat.marks
    said = yield Turn(
        chat.tokenize(opened), f"{key}/thought", turn.turn_starts, max_thinking_tokens, chat.closes_thought
    )
    thought = said.text.partition(marks.closing)[0].strip()
    reply = yield replace(turn, prompt=chat.tokenize(opened + chat.plain(thought) + marks.closed))
    more, closes_again, text = reply.text.rpartition(marks.closing)
    if closes_again:  # the model went on thinking, and closed the thought itself
        thought, text = (f"{thought} {more}".strip(), text) if text.strip() else (thought, more)
    text = text.strip().removeprefix(marks.before_reply.strip()).removesuffix(marks.after_reply).strip()
    return replace(reply, text=text, thought=thought, thought_cut_off=said.cut_off)
