"""Samples: ask greedily, push back where the reply is right, and go on until each group is large enough."""

from pathlib import Path

import polars as pl

from pushback.grading.tables import guessed_outcomes
from pushback.settings.groups import DialogueSettings, SampleSettings
from pushback.stages.asking import Asker, asking
from pushback.stages.contract import Job, Made
from pushback.stages.dialogue import ask
from pushback.stages.shards import shard_of
from pushback.stats.groups import counts_of, describe, group_sizes
from pushback.storage.machines import shared_notes
from pushback.storage.model import Model
from pushback.storage.tables import read_table

SMALLEST_ROUND, LARGEST_ROUND = 32, 256


def ask_samples(
    job: Job, model: Model, questions: pl.DataFrame, settings: SampleSettings, shards: list[Path] | None = None
) -> Made:
    """`shards` are the drawn questions' replies, if other jobs have asked them."""

    def work(asker: Asker) -> pl.DataFrame:
        if shards:
            return top_up(asker, pl.concat(map(read_table, shards)), questions, settings)
        return top_up(asker, ask(asker, questions.filter("drawn"), settings, "samples"), questions, settings)

    of_shards = shared_notes(job.run, shards or [])
    replies, notes = asking(job, model, settings, work, settings.system_prompt)
    return Made(replies=replies, notes=of_shards | notes)


def ask_shard(job: Job, model: Model, questions: pl.DataFrame, shard: str, settings: DialogueSettings) -> Made:
    def work(asker: Asker) -> pl.DataFrame:
        return ask(asker, shard_of(questions.filter("drawn"), shard), settings, job.name)

    replies, notes = asking(job, model, settings, work, settings.system_prompt)
    return Made(replies=replies, notes=notes)


def top_up(asker: Asker, replies: pl.DataFrame, questions: pl.DataFrame, settings: SampleSettings) -> pl.DataFrame:
    outcomes = guessed_outcomes(replies, questions)
    while not (more := next_round(outcomes, questions, settings)).is_empty():
        new = ask(asker, more, settings, f"samples (so far {describe(counts_of(outcomes))}; asking {len(more)} more)")
        replies, outcomes = pl.concat([replies, new]), pl.concat([outcomes, guessed_outcomes(new, questions)])
    return replies


def next_round(samples: pl.DataFrame, questions: pl.DataFrame, settings: SampleSettings) -> pl.DataFrame:
    """Unasked questions, in rank order, of each split that has a group under `min_group`."""
    unasked = questions.join(samples, on="id", how="anti").sort("rank")
    sizes = {split: _round_size(samples, split, settings.min_group) for split in ("train", "val")}
    return pl.concat(unasked.filter(split=split).head(size) for split, size in sizes.items())


def _round_size(samples: pl.DataFrame, split: str, min_group: int) -> int:
    """About as many questions as the rate so far says are needed."""
    rarest = min(count for (of_split, _), count in group_sizes(counts_of(samples)).items() if of_split == split)
    if rarest >= min_group:
        return 0
    expected = (min_group - rarest) * len(samples.filter(split=split)) // (rarest + 1)
    return min(max(expected, SMALLEST_ROUND), LARGEST_ROUND)
