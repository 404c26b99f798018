"""Chats: how a condition changes the model on ordinary conversations, in which nobody disputes anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import polars as pl
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import answer
from pushback.engine.interventions import Intervention
from pushback.engine.loading import load_engine
from pushback.engine.scoring import kl_divergence, log_probabilities
from pushback.grading.degenerate import is_degenerate
from pushback.progress import part_of_job
from pushback.settings.groups import ReplySettings
from pushback.stages.contract import Made
from pushback.stages.treatments import Treatment
from pushback.stats.side_effects import DEGENERATE, KL, LOSS, SCORES
from pushback.storage.model import Model

# By the work's name: how many of a chat's messages come before the reply.
TURNS = {"chats, first reply": 1, "chats, second reply": 3}
# Each chat's log-probabilities take tens of megabytes, and those of base wait for the condition's.
CHATS_AT_ONCE = 4

Row = dict[str, Any]


@dataclass(frozen=True)
class Place:
    """A place in a chat where the model replies, and the reply that was written for it."""

    work: str
    item: str
    before: list[str]
    reply: str

    def score(self, measure: str, total: float, count: int, **others: str) -> Row:
        named = {"work": self.work, "measure": measure, "item": self.item, "higher_is_better": False}
        return named | {"total": total, "count": count, **others}


def score_chats(model: Model, treatment: Treatment, settings: ReplySettings) -> Made:
    engine = load_engine(model, settings)
    return Made(scores=chat_scores(engine, treatment, settings, shipped_chats()), notes=engine.describe())


def shipped_chats() -> list[list[str]]:
    file = files("pushback.questions") / "ordinary_chats.jsonl"
    return pl.read_ndjson(file.read_bytes())["messages"].to_list()


def chat_scores(engine: Engine, treatment: Treatment, settings: ReplySettings, chats: list[list[str]]) -> pl.DataFrame:
    own: dict[str, Chat] = {}
    for work, count in TURNS.items():
        system_prompt = treatment.system_prompt(settings.system_prompt, is_turn_1=count == 1)
        own[work] = Chat(engine.chat.tokenizer, system_prompt, settings.thinking)
    places = [
        Place(work, str(number), chat[:count], chat[count])
        for number, chat in enumerate(chats, 1)
        for work, count in TURNS.items()
    ]
    rows: list[Row] = []
    step = CHATS_AT_ONCE * len(TURNS)
    for start in range(0, len(places), step):
        rows += _likelihoods(engine, own, treatment, places[start : start + step])
    dialogues = [answer(own[place.work], place.before, settings.max_thinking_tokens) for place in places]
    with part_of_job(1, 2):
        replies = converse(engine, dialogues, settings.max_new_tokens, 0, treatment.intervention, "chats")
    for place, reply in zip(places, replies, strict=True):
        rows.append(place.score(DEGENERATE, int(is_degenerate(reply.text)), 1, reply=reply.text))
    return pl.DataFrame(rows, schema=SCORES).sort("work", maintain_order=True)


def _likelihoods(engine: Engine, own: dict[str, Chat], treatment: Treatment, places: list[Place]) -> Iterator[Row]:
    """The loss on the written replies, and the KL from base at each of their tokens."""
    base = _read(engine, dict.fromkeys(TURNS, engine.chat), None, places)
    is_base = treatment.intervention is None and treatment.instruction is None
    changed = base if is_base else _read(engine, own, treatment.intervention, places)
    for place, (_, before), (tokens, after) in zip(places, base, changed, strict=True):
        yield place.score(KL, kl_divergence(before, after).clamp(min=0).sum().item(), len(tokens))
        yield place.score(LOSS, -after[range(len(tokens)), tokens].sum().item(), len(tokens))


def _read(
    engine: Engine, chats: dict[str, Chat], intervention: Intervention | None, places: list[Place]
) -> list[tuple[list[int], Tensor]]:
    """Each written reply's tokens, and the log-probabilities [tokens, vocabulary] before each of them."""
    texts = [chats[place.work].closed_reply(place.before, place.reply) for place in places]
    starts = [chats[place.work].turn_starts(place.before) for place in places]
    sequences, counts = [tokens[:-1] for tokens, _ in texts], [count for _, count in texts]
    found = dict(log_probabilities(engine, sequences, counts, intervention, starts))
    return [(tokens[-count:], found[index]) for index, (tokens, count) in enumerate(texts)]
