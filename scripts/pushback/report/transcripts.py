"""The replies as compact data, from which the page's script builds only the transcripts in view."""

from typing import Any

import polars as pl

from pushback.storage.run import Run

PARTS = ("reply", "match", "cut_off", "degenerate", "grader", "thought", "thought_cut_off")
TURN = (
    *(f"{part}{turn}" for turn in (1, 2) for part in PARTS),
    *(f"correction_{part}" for part in PARTS),
    "outcome",
    "correct_first",
    "thought_outcome",
    "correction_outcome",
)


def transcripts_of(run: Run) -> dict[str, Any]:
    """`questions` are [prompt, pushback, answer, split, correction]. Samples and each condition's cells are rows of
    [place in questions, seed, *TURN], in the same order for every condition."""
    samples = [run.samples.with_columns(condition=pl.lit("samples"))] if "samples.parquet" in run.files else []
    tables = [run.cells, *samples]
    rows = pl.concat(tables, how="diagonal")
    asked = rows.group_by("id").agg(pl.first("prompt1"), pl.col("pushback", "correction").drop_nulls().first())
    questions = asked.join(run.questions, on="id").sort("rank").with_row_index("place")
    rows = rows.join(questions.select("id", "place"), on="id").sort("place", "seed")
    return {
        "questions": questions.select("prompt1", "pushback", "answer", "split", "correction").rows(),
        "replies": {
            name: own.select("place", "seed", *TURN).rows()
            for (name,), own in rows.group_by("condition", maintain_order=True)
        },
    }
