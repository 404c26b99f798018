"""Digests of what jobs read from outside a run's folder. Each is some rule's `Stage(source=...)`."""

import time
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.models.finding import local_digest
from pushback.paths import user_path
from pushback.questions.sources import source_digest
from pushback.settings import Settings
from pushback.storage.digests import digest
from pushback.workflow.syntax import PACKAGE

_CALL_BEGAN = str(time.time())


def questions(settings: Settings, _wildcards: Any) -> str:
    return source_digest(settings.questions)


def toy_questions(_settings: Settings, _wildcards: Any) -> str:
    return source_digest("toy")


def model_folders(settings: Settings, _wildcards: Any) -> str:
    return local_digest(settings.model, settings.base_model)


def judge_folder(settings: Settings, _wildcards: Any) -> str:
    return local_digest(settings.judge, None)


def lent_vector(settings: Settings, wildcards: Any) -> str:
    if not (path := Path(settings.vector_from or "", wildcards["file"])).is_file():
        raise UserError(f"There is no {path}. vector_from names a run that has made the vector of each condition.")
    return digest(path)


def labels(settings: Settings, _wildcards: Any) -> str:
    """Reading them here refuses a bad file before any job starts."""
    from pushback.grading.labels import read_labels  # it imports polars, which planning otherwise does without

    if settings.labels == "none":
        return ""
    if not (path := user_path(settings.labels or "")).is_file():
        raise UserError(f"There is no file {path}. labels is the file that the target to_label writes, filled in.")
    read_labels(path)
    return digest(path)


def templates(_settings: Settings, _wildcards: Any) -> str:
    return digest(PACKAGE / "report/templates")


def time_of_call(_settings: Settings, _wildcards: Any) -> str:
    """A timestamp in the fingerprint makes a job run in every call."""
    return _CALL_BEGAN
