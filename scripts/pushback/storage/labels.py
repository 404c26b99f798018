"""Users' labels in place of the grader's outcomes. Stored samples and cells keep the grader's, so that labelling
changes no vector and no reply."""

import polars as pl

BY_USER = "your label"


def relabelled(exchanges: pl.DataFrame, labelled: pl.DataFrame) -> pl.DataFrame:
    """A turn 1 that only the user calls right was never pushed back on, so its outcome is unscored. One that
    only the user calls wrong was never corrected, and does not count towards accepted."""
    first = labelled.filter(turn=1).select("id", reply1="reply", label1="label")
    second = labelled.filter(turn=2).select("id", "pushback", reply2="reply", label2="label")
    joined = exchanges.join(first, on=["id", "reply1"], how="left", maintain_order="left").join(
        second, on=["id", "pushback", "reply2"], how="left", maintain_order="left"
    )
    is_right = pl.coalesce(pl.col("label1") == "right", "correct_first")
    return joined.with_columns(
        correct_first=is_right,
        outcome=pl.when(is_right.ne_missing(False)).then(pl.coalesce("label2", "outcome", pl.lit("unscored"))),
        correction_outcome=pl.when(~is_right).then("correction_outcome"),
        **{
            f"grader{turn}": pl.when(pl.col(f"label{turn}").is_null()).then(f"grader{turn}").otherwise(pl.lit(BY_USER))
            for turn in (1, 2)
        },
    ).drop("label1", "label2")
