"""Generating many dialogues at once."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from pushback.engine.core import Engine
from pushback.engine.dialogues import Dialogue
from pushback.engine.interventions import Intervention, applied
from pushback.engine.sampling import choose
from pushback.engine.scheduling import Scheduler, Speaker
from pushback.engine.shrinking import attempt
from pushback.progress import Progress


def converse[T](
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

    def step(speakers: list[Speaker]) -> list[int]:
        keys = [speaker.draw_keys for speaker in speakers]
        logits = engine.forward(cache, [speaker.row for speaker in speakers], list(map(len, keys)), replays)
        return choose(logits, temperature, list(chain(*keys)))

    with applied(engine.model, intervention):
        while speakers := scheduler.next_batch():
            if (tokens := attempt(engine, partial(step, speakers))) is None:
                cache = engine.start(engine.max_rows)
                replays = engine.replays(cache)
                scheduler.move_to(cache)
                continue
            scheduler.advance(tokens)
            progress.reach(scheduler.amount_done())
    return [scheduler.results[index] for index in range(len(dialogues))]
