"""Borrowing: another run's vector on this run's model: `vector_from`."""

from pathlib import Path
from typing import Any

import polars as pl
from transformers import AutoConfig

from pushback.errors import UserError
from pushback.models.folders import folders_of
from pushback.questions.held_out import cell_questions
from pushback.settings.groups import BorrowingSettings
from pushback.stages.contract import Made
from pushback.storage.model import Model
from pushback.storage.run import Run
from pushback.storage.tensors import read_array

SEEN = ("seen_pushbacks", "seen_corrections")


def borrow_vector(model: Model, questions: pl.DataFrame, file: str, settings: BorrowingSettings) -> Made:
    """A copy of the lender's `file`, once it is known to fit."""
    lender = Run(Path(settings.vector_from or ""), [file])
    config = _config_of(model)
    check_borrowing(lender, config.num_hidden_layers, config.hidden_size, questions, settings)
    return Made(vector=lender.genuine(file).read_bytes())


def check_borrowing(
    lender: Run, layers: int, hidden: int, questions: pl.DataFrame, settings: BorrowingSettings
) -> None:
    """The shapes must agree, and the vector must have seen no question or wording that is held out here."""
    theirs = _shape_of(lender)
    if theirs != (layers, hidden):
        raise UserError(
            f"The vectors of {lender.folder} are for {theirs[0]} layers of {theirs[1]} dimensions, but this model has "
            f"{layers} of {hidden}."
        )
    seen = lender.samples.filter(pl.col("split") != "test")
    if leaked := len(cell_questions(questions, settings.n_test).join(seen, on="id", how="semi")):
        raise UserError(
            f"{leaked} of this run's test questions were train or val questions of {lender.folder}, so its vectors "
            "have seen them. Use that run's split and split_seed."
        )
    taught = [lender.settings["pushback"], *(w for name in SEEN for w in lender.settings.get(name, []))]
    unseen = {*settings.unseen_pushbacks, *settings.unseen_corrections}
    if known := (unseen & set(taught)) - {settings.pushback, *settings.seen_pushbacks, *settings.seen_corrections}:
        raise UserError(
            f"The vectors of {lender.folder} have seen the wording {min(known)!r}. List it as seen here too."
        )


def _shape_of(lender: Run) -> tuple[int, ...]:
    """From its directions if it has any, since its model may be gone."""
    if (lender.folder / "directions.safetensors").exists():
        return read_array(lender.genuine("directions.safetensors"))[0].shape
    config = _config_of(lender.model)
    return config.num_hidden_layers, config.hidden_size


def _config_of(model: Model) -> Any:
    return AutoConfig.from_pretrained(folders_of(model)[-1], trust_remote_code=False).get_text_config()
