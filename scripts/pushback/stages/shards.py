"""Shards: a large set of questions is asked in parts, each a job of its own."""

import polars as pl


def shard_of(questions: pl.DataFrame, shard: str) -> pl.DataFrame:
    """`shard` is a name such as 2-of-5."""
    number, count = map(int, shard.split("-of-"))
    return questions[(number - 1) * len(questions) // count : number * len(questions) // count]
