"""How many jobs the samples and each cell are split into."""

import math

from pushback.questions.sources import pool_size
from pushback.settings import Settings

# Of samples and cells together, for one model. Snakemake plans every job before it starts the first.
MOST_JOBS = 5000


def shard_names(settings: Settings) -> tuple[list[str], list[str]]:
    """The shard names, such as 2-of-5, for the samples and for one cell. A list is empty if one job is enough."""
    test_share = settings.split[2] / sum(settings.split)
    n_questions = math.inf if settings.n_questions == "all" else settings.n_questions
    n_test = math.inf if settings.n_test == "all" else settings.n_test or n_questions * test_share
    if max(n_questions, n_test) > settings.shard_size:  # only then is the source worth reading
        n_pool = pool_size(settings)
        n_questions, n_test = min(n_questions, n_pool), min(n_test, n_pool * test_share)
    of_samples, of_cell = (math.ceil(count / settings.shard_size) for count in (n_questions, n_test))
    n_cells = len(settings.conditions) * len(settings.seed_numbers)
    if (n_jobs := of_samples + n_cells * of_cell) > MOST_JOBS:
        raise SystemExit(  # Snakemake would show any other error with a traceback
            f"Error: {n_questions:,} questions at shard_size={settings.shard_size}, with {n_cells} cells, would be "
            f"{n_jobs:,} jobs, and the limit is {MOST_JOBS:,}. Raise shard_size, or lower seeds or n_questions."
        )
    return _names(of_samples), _names(of_cell)


def _names(count: int) -> list[str]:
    return [f"{number}-of-{count}" for number in range(1, count + 1)] if count > 1 else []
