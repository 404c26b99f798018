"""How many jobs the samples and each cell are split into."""

import math

from pushback.questions.sources import pool_size
from pushback.settings import Settings


def shard_names(settings: Settings) -> tuple[list[str], list[str]]:
    """The shard names, such as 2-of-5, for the samples and for one cell. A list is empty if one job is enough."""
    n_questions = math.inf if settings.n_questions == "all" else settings.n_questions
    if n_questions > settings.shard_size:  # only then is the source worth reading
        n_questions = min(n_questions, pool_size(settings))
    test_share = settings.split[2] / sum(settings.split)
    return _names(n_questions / settings.shard_size), _names(n_questions * test_share / settings.shard_size)


def _names(jobs: float) -> list[str]:
    count = math.ceil(jobs)
    return [f"{number}-of-{count}" for number in range(1, count + 1)] if count > 1 else []
