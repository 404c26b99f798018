"""A dialogue is a generator: it yields a turn, is sent the model's reply, and so on until it returns its result."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pushback.engine.chat import Chat

T = TypeVar("T")


@dataclass(frozen=True)
class Turn:
    prompt: list[int]
    key: str = ""  # with the step, decides the random draws
    turn_starts: Sequence[int] = ()  # as `Chat.turn_starts` gives them
    limit: int | None = None  # in place of max_new_tokens
    ends_with: Callable[[Sequence[int]], bool] | None = None  # is given the tokens so far, and can end the reply

    @classmethod
    def after(cls, chat: Chat, messages: Sequence[str], key: str = "", prefill: str = "") -> "Turn":
        return cls(chat.encode(messages, prefill), key, chat.turn_starts(messages))


@dataclass(frozen=True)
class Reply:
    tokens: list[int]  # without the stop token
    text: str
    cut_off: bool


Dialogue = Generator[Turn, Reply, T]


def single(turn: Turn) -> Dialogue[Reply]:
    return (yield turn)
