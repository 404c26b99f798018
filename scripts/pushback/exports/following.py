"""Following the conversations of a plain transformers model, for interventions that need to know the turn."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from transformers import Cache

from pushback.engine.chat import Chat
from pushback.engine.templates import Template
from pushback.engine.turns import window_means
from pushback.errors import UserError

# Stand-ins for messages, which no template changes.
QUESTION, REPLY, PUSHBACK = "Qqq", "Rrr", "Ppp"


class Follower:
    """The `Tokens` of each forward pass. It keeps what it has seen of the sequences, as their cache does."""

    def __init__(self, tokenizer: Any) -> None:
        self._chat = Chat(tokenizer)
        to_replies, to_users = [], []
        for thinking in (False, True):
            with suppress(UserError):  # the model cannot think
                text = Template(tokenizer, thinking).render(None, [QUESTION, REPLY, PUSHBACK], open_reply=True)
                text = self._chat.spelt(self._chat.tokenize(text))
                to_reply, to_user, to_next = re.split(f"{QUESTION}|{REPLY}|{PUSHBACK}", text)[-3:]
                to_replies += [to_reply, to_next]
                to_users.append(to_user)
        # A system message may end as a reply does, so a turn starts only once the assistant has spoken.
        self._to_reply, self._to_user = reduce(_common, to_replies).strip(), reduce(_common, to_users)
        self._embedded: Tensor | None = None
        self._ids = self._turns = self._values = torch.empty(0, 0)  # each [rows, length]
        self._past = 0

    @property
    def turns(self) -> Tensor:
        return self._turns[:, self._past :]

    def before_turn(self, values: Tensor) -> Tensor:
        self._values = self._continued(self._values, values)
        turns = self._turns.to(values.device)
        return window_means(self._values, turns, turns[:, self._past :])

    @contextmanager
    def following(self, model: Any) -> Iterator[None]:
        with (
            model.get_input_embeddings().register_forward_pre_hook(self._see_embedded),
            model.get_decoder().register_forward_pre_hook(self._see, with_kwargs=True),
            model.get_decoder().register_forward_hook(lambda *_: setattr(self, "_embedded", None)),
        ):
            yield

    def _see_embedded(self, _embeddings: Any, args: tuple[Any, ...]) -> None:
        """A model that also reads images embeds the tokens before it calls its decoder."""
        self._embedded = args[0]

    def _see(self, _decoder: Any, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        ids = args[0] if args else named.get("input_ids")
        cache = next((value for value in named.values() if isinstance(value, Cache)), None)  # its name varies by family
        ids = self._embedded if ids is None else ids
        self._past = 0 if cache is None else int(cache.get_seq_length())
        if ids is None or (self._past and (len(ids) != len(self._ids) or self._past > self._ids.shape[1])):
            raise UserError("Steering from the pushback on needs input_ids, and no cache from outside the with block.")
        self._ids = self._continued(self._ids, ids)
        if self._past and ids.shape[1] == 1:  # a generated token is in the turn of its prompt
            self._turns = self._continued(self._turns, self._turns[:, self._past - 1 : self._past])
            return
        self._turns = torch.stack([self._turns_of(row) for row in self._ids.tolist()]).to(ids.device)
        if isinstance(mask := named.get("attention_mask"), Tensor) and mask.shape == self._ids.shape:
            self._turns *= mask.cumsum(1) > 0

    def _continued(self, known: Tensor, new: Tensor) -> Tensor:
        return torch.cat([known[:, : self._past], new], dim=1) if self._past else new

    def _turns_of(self, ids: list[int]) -> Tensor:
        turns, between = torch.ones(len(ids), dtype=torch.long), map(re.escape, (self._to_reply, self._to_user))
        for found in re.finditer(".*?".join(between), self._chat.spelt(ids), re.DOTALL):
            # The turn starts with the token that holds the first character of the message.
            turns[
                bisect_left(range(len(ids)), found.end() + 1, key=lambda n: len(self._chat.spelt(ids[: n + 1]))) :
            ] += 1
        return turns


def _common(first: str, second: str) -> str:
    """Their longest common part."""
    match = SequenceMatcher(None, first, second, autojunk=False).find_longest_match()
    return first[match.a : match.a + match.size]
