"""pushback export: an ordinary checkpoint with a condition built in."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from transformers.utils import logging

from pushback.engine.interventions import Ablation, Addition, FromPushback, Intervention
from pushback.engine.tokenizers import load_chat
from pushback.errors import UserError
from pushback.exports.checkpoint.card import write_card
from pushback.exports.checkpoint.recipes import HOOKS
from pushback.exports.checkpoint.saving import save_checkpoint
from pushback.exports.conditioned import settings_of, treatment_in
from pushback.storage.run import Run


def main(folder: Path, condition: str, to: Path, dtype: str | None) -> None:
    run = Run(folder)
    intervention = _intervention(run, condition)
    _check_free(to)
    logging.disable_progress_bar()
    chat = load_chat(run.model, settings_of(run))
    dtype = dtype or next(record.notes["dtype"] for record in run.records.values() if "dtype" in record.notes)
    to.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{to.name}-", dir=to.parent) as temporary:
        fidelity = save_checkpoint(
            run.model, chat, intervention, getattr(torch, dtype), draft := Path(temporary, "new")
        )
        write_card(run, condition, fidelity, draft)
        _check_free(to)
        draft.rename(to)
    print(f"{to} holds the model under {condition}. {fidelity}")


def _intervention(run: Run, condition: str) -> Intervention | None:
    treatment = treatment_in(run, condition)
    intervention = treatment.intervention
    if treatment.instruction:
        raise UserError(f"{condition} changes no weights. Give the model this system prompt: {treatment.instruction}")
    if isinstance(intervention, FromPushback) and isinstance(intervention.inner, Ablation | Addition):
        raise UserError(
            f"Weights act on every token, and {condition} only from the pushback on in this run. Run it with "
            "steer_from=start, or use pushback.steer."
        )
    if treatment.divide or not isinstance(intervention, Ablation | Addition | None):
        raise UserError(f"{condition} is no fixed projection or added vector, so no weights can hold it. {HOOKS}")
    return intervention


def _check_free(place: Path) -> None:
    if place.exists() or place.is_symlink():
        raise UserError(f"{place} exists already, and is never overwritten. Name a new folder.")
