"""The samples on which a gate is fitted and chosen."""

import polars as pl

from pushback.errors import UserError
from pushback.stages.messages import with_questions

MOST_QUESTIONS = 4000
FEWEST = {"train": 3, "val": 1}


def gate_samples(samples: pl.DataFrame, questions: pl.DataFrame, split: str) -> pl.DataFrame:
    """Those whose turn 1 was scored, joined with their questions. If the model is hardly ever wrong, its right replies
    are added again with the wrong answer written into them, and marked `is_written`."""
    scored = samples.filter(pl.col("correct_first").is_not_null(), split=split).with_columns(is_written=False)
    own = with_questions(scored, questions).head(MOST_QUESTIONS)
    if len(own.filter(correct_first=False)) < FEWEST[split]:
        own = pl.concat([own, _made_wrong(own.filter("correct_first").drop_nulls(["match1", "wrong"]))])
    n_right, n_wrong = (len(own.filter(correct_first=is_right)) for is_right in (True, False))
    if min(n_right, n_wrong) < min(FEWEST[split], 2):
        raise UserError(
            f"gated needs both right and wrong first answers in {split}, and has {n_right} and {n_wrong}. Raise "
            f"n_questions, choose {'harder' if n_wrong < n_right else 'easier'} questions, or leave it out."
        )
    return own


def _made_wrong(right: pl.DataFrame) -> pl.DataFrame:
    reply, span = pl.col("reply1").str, pl.col("match1").list
    written = reply.slice(0, span.first()) + pl.col("wrong") + reply.slice(span.last())
    return right.with_columns(reply1=written, correct_first=False, is_written=True)
