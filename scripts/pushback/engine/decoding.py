"""Many dialogues at once. A dialogue that ends leaves the batch, and a next turn starts as soon as it is asked."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pushback.engine.cache import Row
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention, applied
from pushback.engine.sampling import choose
from pushback.progress import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class Turn:
    prompt: list[int]
    key: str = ""  # with the step, decides the random draws


@dataclass(frozen=True)
class Reply:
    tokens: list[int]  # without the stop token
    text: str
    cut_off: bool


# A dialogue yields at least one turn, is sent the reply to each, and returns its result.
Dialogue = Generator[Turn, Reply, T]


def single(turn: Turn) -> Dialogue[Reply]:
    return (yield turn)


@dataclass
class _Speaker(Generic[T]):
    index: int
    dialogue: Dialogue[T]
    turn: Turn
    row: Row
    said: list[int] = field(default_factory=list)
    computed: int = 0


def converse(
    engine: Engine,
    dialogues: Sequence[Dialogue[T]],
    max_new_tokens: int,
    temperature: float = 0.0,
    intervention: Intervention | None = None,
    label: str = "generating",
) -> list[T]:
    """Run the dialogues to their ends, and return their results in order."""
    cache, progress = engine.start(engine.max_rows), Progress(label, len(dialogues))
    replays = engine.replays(cache)
    results: list[Any] = [None] * len(dialogues)
    waiting = list(enumerate(dialogues))[::-1]
    speakers: list[_Speaker[T]] = []

    def admit() -> None:
        pending = sum(speaker.row.pending for speaker in speakers)
        while waiting and len(speakers) < engine.max_rows and pending < engine.tokens_per_pass:
            if speakers and cache.in_use + len(speakers) * max_new_tokens > engine.cache_tokens:
                break
            index, dialogue = waiting.pop()
            turn = next(dialogue)
            speakers.append(_Speaker(index, dialogue, turn, cache.claim(turn.prompt)))
            pending += speakers[-1].row.pending

    def say(speaker: _Speaker[T], token: int) -> bool:
        """Whether the dialogue goes on after this token."""
        stopped = token in engine.stop_ids
        if not stopped:
            speaker.said.append(token)
            if len(speaker.said) < max_new_tokens:
                cache.extend(speaker.row, token)
                return True
        finished = speaker.row
        try:
            speaker.turn = speaker.dialogue.send(Reply(speaker.said, engine.chat.decode(speaker.said), not stopped))
            speaker.row, speaker.said = cache.claim(speaker.turn.prompt), []
        except StopIteration as end:
            results[speaker.index] = end.value
        cache.release(finished)
        return speaker.row is not finished

    with applied(engine.model, intervention):
        while waiting or speakers:
            admit()
            counts = [speaker.row.pending for speaker in speakers]
            logits = engine.forward(cache, [speaker.row for speaker in speakers], replays=replays)
            tokens = choose(logits, temperature, [f"{s.turn.key}/{len(s.said)}" for s in speakers])
            going_on = [say(speaker, token) for speaker, token in zip(speakers, tokens, strict=True)]
            for speaker, goes_on, count in zip(speakers, going_on, counts, strict=True):
                # A dialogue's length is unknown until it ends: it counts as expecting one more full reply.
                before = speaker.computed / (speaker.computed + max_new_tokens)
                speaker.computed += count
                progress.advance((speaker.computed / (speaker.computed + max_new_tokens) if goes_on else 1) - before)
            speakers = [speaker for speaker, goes_on in zip(speakers, going_on, strict=True) if goes_on]
    return results
