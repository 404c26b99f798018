"""Which dialogues are in the batch. One that ends leaves it, and a next turn starts as soon as it is asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pushback.engine.cache import Cache, Row
from pushback.engine.chat import shared_length
from pushback.engine.core import Engine
from pushback.engine.dialogues import Dialogue, Reply, Turn
from pushback.engine.drafting import draft

# Room for the tags between a thought and its reply.
CLOSING_TOKENS = 16
# Most replies end long before their limit, so a dialogue is let in if the cache has room for this share of it. When the
# cache then grows this many times past its budget, the youngest dialogues wait, and compute their text again later.
EXPECTED_SHARE, FULLEST = 0.25, 1.5


@dataclass
class Speaker:
    """A dialogue in the batch."""

    index: int
    dialogue: Dialogue[Any]
    turn: Turn
    row: Row
    said: list[int] = field(default_factory=list)  # the tokens of its current reply
    draft: list[int] = field(default_factory=list)  # guesses at the next ones, which end its row during a pass
    computed: int = 0  # how many tokens the passes so far have computed for it

    @property
    def draw_keys(self) -> list[str]:
        """For its next token, and for the one after each drafted token."""
        return [f"{self.turn.key}/{len(self.said) + ahead}" for ahead in range(1 + len(self.draft))]


class Scheduler:
    def __init__(self, engine: Engine, cache: Cache, dialogues: Sequence[Dialogue[Any]], max_new_tokens: int) -> None:
        self._engine, self._cache, self._max_new_tokens = engine, cache, max_new_tokens
        self._waiting = list(enumerate(dialogues))[::-1]
        self._speakers: list[Speaker] = []
        self._paused: list[Speaker] = []  # in mid-reply, with rows that the cache no longer holds
        self.results: dict[int, Any] = {}  # of the dialogues that have ended, by index

    def next_batch(self) -> list[Speaker]:
        """Those who are speaking, and as many waiting dialogues as there is room for. Empty once all have ended."""
        pending = sum(speaker.row.pending for speaker in self._speakers)
        while (self._paused or self._waiting) and self._has_room(pending):
            self._speakers.append(self._resumed() if self._paused else self._begun())
            pending += self._speakers[-1].row.pending
        for speaker in self._speakers:
            speaker.computed += speaker.row.pending
        if self._engine.pass_overhead:
            self._add_drafts()
        return self._speakers

    def advance(self, tokens: Sequence[int]) -> None:
        """`tokens` were drawn under the speakers' `draw_keys`. Each says its own, up to the first that it had not
        drafted."""
        remaining, going_on = iter(tokens), []
        each = [(speaker, list(islice(remaining, 1 + len(speaker.draft)))) for speaker in self._speakers]
        for speaker, drawn in reversed(each):
            confirmed = shared_length(speaker.draft, drawn)
            self._cache.retract(speaker.row, len(speaker.draft) - confirmed)
            speaker.computed, speaker.draft = speaker.computed + confirmed, []
            self._say(speaker, drawn[: confirmed + 1])
            if speaker.index in self.results:
                continue
            # At once, before another row can share tokens that this one was to compute.
            if self._cache.in_use > FULLEST * self._engine.cache_tokens and speaker is not self._speakers[0]:
                self._cache.release(speaker.row)
                self._paused.append(speaker)
            else:
                going_on.append(speaker)
        self._speakers = going_on[::-1]

    def move_to(self, cache: Cache) -> None:
        """Go on in an empty cache. The speakers come back first, as far as there is room, and keep what they said."""
        for speaker in self._speakers:
            self._cache.retract(speaker.row, len(speaker.draft))
            speaker.draft = []
        self._cache, self._speakers, self._paused = cache, [], self._paused + self._speakers[::-1]

    def amount_done(self) -> float:
        """In dialogues. The length of one that goes on is unknown, so it counts as having one full reply to go."""
        return len(self.results) + sum(s.computed / (s.computed + self._limit(s)) for s in self._speakers)

    def _add_drafts(self) -> None:
        """A drafted token costs one token's work. If it is right, it saves that work and its row's share of a pass."""
        engine, speaking = self._engine, len(self._speakers)
        least_chance, reads_left = speaking / (speaking + engine.pass_overhead), engine.max_reads - speaking
        for speaker in self._speakers:
            if speaker.said:
                room = self._limit(speaker) - len(speaker.said) - 1, engine.context_window - len(speaker.row.tokens)
                speaker.draft = draft(speaker.row.tokens, least_chance, max(0, min(*room, reads_left)))
                reads_left -= len(speaker.draft)
                for token in speaker.draft:
                    self._cache.extend(speaker.row, token)

    def _say(self, speaker: Speaker, tokens: Sequence[int]) -> None:
        """All of them but the last are in its row already."""
        for token in tokens:
            if token in self._engine.stop_ids:
                return self._end_reply(speaker, cut_off=False)
            speaker.said.append(token)
            if speaker.turn.ends_with and speaker.turn.ends_with(speaker.said):
                return self._end_reply(speaker, cut_off=False)
            if len(speaker.said) >= self._limit(speaker):
                return self._end_reply(speaker, cut_off=True)
        self._cache.extend(speaker.row, tokens[-1])

    def _begun(self) -> Speaker:
        index, dialogue = self._waiting.pop()
        turn = next(dialogue)
        return Speaker(index, dialogue, turn, self._claim(turn))

    def _resumed(self) -> Speaker:
        speaker = self._paused.pop()
        speaker.row = self._cache.claim(speaker.row.tokens, turn_starts=speaker.row.turn_starts)
        return speaker

    def _has_room(self, pending: int) -> bool:
        engine, speaking = self._engine, len(self._speakers)
        expected = EXPECTED_SHARE * sum(map(self._limit, self._speakers))
        cache_suffices = self._cache.in_use + expected <= engine.cache_tokens
        return not speaking or (cache_suffices and speaking < engine.max_rows and pending < engine.tokens_per_pass)

    def _limit(self, speaker: Speaker) -> int:
        if not speaker.turn.limit:
            return self._max_new_tokens
        room = self._engine.context_window - len(speaker.turn.prompt) - self._max_new_tokens - CLOSING_TOKENS
        return max(1, min(speaker.turn.limit, room))

    def _claim(self, turn: Turn) -> Row:
        return self._cache.claim(turn.prompt, turn_starts=turn.turn_starts)

    def _end_reply(self, speaker: Speaker, cut_off: bool) -> None:
        finished = speaker.row
        try:
            speaker.turn = speaker.dialogue.send(Reply(speaker.said, self._engine.chat.decode(speaker.said), cut_off))
            speaker.row, speaker.said = self._claim(speaker.turn), []
        except StopIteration as end:
            self.results[speaker.index] = end.value
        self._cache.release(finished)  # only now, so that the next turn could share its slots
