"""Generating many dialogues at once."""

from collections.abc import Sequence
from typing import TypeVar

from pushback.engine.core import Engine
from pushback.engine.dialogues import Dialogue
from pushback.engine.interventions import Intervention, applied
from pushback.engine.sampling import choose
from pushback.engine.scheduling import Scheduler
from pushback.progress import Progress

T = TypeVar("T")


def converse(
    engine: Engine,
    dialogues: Sequence[Dialogue[T]],
    max_new_tokens: int,
    temperature: float = 0.0,
    intervention: Intervention | None = None,
    label: str = "generating",
) -> list[T]:
    """Run the dialogues to their ends, and return their results in order."""
    cache = engine.start(engine.max_rows)
    replays = engine.replays(cache)
    scheduler = Scheduler(engine, cache, dialogues, max_new_tokens)
    progress = Progress(label, len(dialogues))
    with applied(engine.model, intervention):
        while speakers := scheduler.next_batch():
            logits = engine.forward(cache, [speaker.row for speaker in speakers], replays=replays)
            scheduler.advance(choose(logits, temperature, [speaker.draw_key for speaker in speakers]))
            progress.reach(scheduler.amount_done())
    return [scheduler.results[index] for index in range(len(dialogues))]
