"""Another run's vector on this run's model: `vector_from`."""

import polars as pl

from pushback.errors import UserError
from pushback.results import Run
from pushback.store import read_array


def check_borrowing(lender: Run, layers: int, hidden: int, questions: pl.DataFrame) -> None:
    """The shapes must agree, and the vector must not have been made from a question that is tested here."""
    theirs = read_array(lender.folder / "directions.safetensors")[0].shape
    if theirs != (layers, hidden):
        raise UserError(
            f"The vectors of {lender.folder} are for {theirs[0]} layers of {theirs[1]} dimensions, but this model has "
            f"{layers} of {hidden}."
        )
    seen = lender.samples.filter(pl.col("split") != "test")
    if leaked := len(questions.filter("drawn", split="test").join(seen, on="id", how="semi")):
        raise UserError(
            f"{leaked} of this run's test questions were train or val questions of {lender.folder}, so its vectors "
            "have seen them. Use that run's split and split_seed."
        )
