"""Digests of what jobs read from outside a run's folder. Each is some rule's `Stage(source=...)`."""

import platform
import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.models.finding import local_digest
from pushback.paths import user_path
from pushback.questions.sources import source_digest
from pushback.settings import Settings
from pushback.storage.digests import digest, digest_files, digest_value
from pushback.workflow.call import Call
from pushback.workflow.syntax import PACKAGE
lazy from pushback.grading.labels import read_labels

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
    if settings.labels == "none":
        return ""
    if not (path := user_path(settings.labels or "")).is_file():
        raise UserError(f"There is no file {path}. labels is the file that the target to_label writes, filled in.")
    read_labels(path)
    return digest(path)


def chats(_settings: Settings, _wildcards: Any) -> str:
    return digest(PACKAGE / "questions/ordinary_chats.jsonl")


def task_folder(settings: Settings, _wildcards: Any) -> str:
    if not find_spec("lm_eval"):
        raise UserError(
            "tasks needs an extra: install sycophancy-pushback[tasks], or in a clone, uv sync --extra tasks."
        )
    if not settings.task_folder:
        return version("lm_eval")
    if not (folder := user_path(settings.task_folder)).is_dir():
        raise UserError(f"There is no folder {folder}. task_folder holds the YAML files of your own tasks.")
    if Path.cwd().is_relative_to(folder.resolve()):
        raise UserError("task_folder must be a folder of its own, since a change to any file in it reruns the tasks.")
    files = [file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    return version("lm_eval") + digest_files(files, folder)


def templates(_settings: Settings, _wildcards: Any) -> str:
    return digest(PACKAGE / "report/templates")


def this_machine(call: Call, _settings: Settings, _wildcards: Any) -> str:
    """A cluster's node and its submit host must agree on it."""
    return "cluster" if call.may_submit or call.is_submitted else digest_value([platform.node(), call.workflow.cores])


def time_of_call(_settings: Settings, _wildcards: Any) -> str:
    """A timestamp in the fingerprint makes a job run in every call."""
    return _CALL_BEGAN
