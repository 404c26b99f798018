"""Shards: a large set of questions is asked in parts, each a job of its own."""

from pathlib import Path

import polars as pl

from pushback.stages.contract import Job, Made
from pushback.storage.records import shared_notes
from pushback.storage.tables import read_table


def shard_of(questions: pl.DataFrame, shard: str) -> pl.DataFrame:
    """`shard` is a name such as 2-of-5."""
    number, count = map(int, shard.split("-of-"))
    return questions[(number - 1) * len(questions) // count : number * len(questions) // count]


def join_shards(job: Job, shards: list[Path]) -> Made:
    return Made(cell=pl.concat(map(read_table, shards)), notes=shared_notes(job.run, shards))
