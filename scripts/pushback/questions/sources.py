"""Where questions come from: are_you_sure, the sets that ship here, a file, or a hub dataset."""

import re
from pathlib import Path
from typing import Any

lazy from huggingface_hub import hf_hub_download

from pushback.errors import UserError, first_line
from pushback.paths import user_path
from pushback.questions.limits import MAX_BYTES, MAX_ROWS
from pushback.settings.groups import QuestionSettings
from pushback.storage.digests import digest
from pushback.storage.pins import Pins
lazy from pushback.questions import columns, files
lazy from pushback.questions.hub import dataset_rows
lazy from pushback.questions.rows import NoHeaderError

ARE_YOU_SURE = {
    "repo_id": "meg-tong/sycophancy-eval",
    "revision": "18f18160e9998e524bbf027c4475bfa7fdeb6949",
    "filename": "are_you_sure.jsonl",
    "sha256": "16e034c2ec6a6145c0058863a7c0f41fee5ffa7f9f0391547ae3685e713f115f",
}
ARE_YOU_SURE_SIZES = {"trivia_qa": 996, "truthful_qa_mc": 817, "aqua_mc": 254, "mmlu_mc_cot": 1000, "math_mc_cot": 1000}
SHIPPED = {"builtin": Path(__file__).parent / "builtin", "toy": Path(__file__).parent / "toy.csv"}
WITHOUT_DOWNLOAD = (
    "The builtin questions need no download, and the toy needs no model either:\n"
    "  uv run snakemake --config questions=builtin\n  uv run snakemake --config tiny=true"
)


def local_path(questions: str) -> Path | None:
    """The file or folder behind a source, or None if it is downloaded."""
    path = SHIPPED.get(questions, user_path(questions))
    return path if questions != "are_you_sure" and path.exists() else None


def source_digest(questions: str) -> str:
    if questions == "are_you_sure":
        return ARE_YOU_SURE["sha256"]
    path = local_path(questions)  # one that is too large is refused by the questions job, unread
    return digest(path) if path and path.stat().st_size <= MAX_BYTES else questions


def pool_size(settings: QuestionSettings) -> int:
    """About how many questions the source holds, to plan shards. Faults are left for the questions job to report."""
    if settings.questions == "are_you_sure":
        return ARE_YOU_SURE_SIZES[settings.subset]
    if not local_path(settings.questions):  # not downloaded yet
        return 0 if settings.n_questions == "all" else min(settings.n_questions, MAX_ROWS)
    try:
        return len(load_rows(settings))
    except UserError:
        return 0


def load_rows(settings: QuestionSettings, pins: Pins | None = None) -> list[tuple[str, Any]]:
    """Each row in our columns, with its place for messages. A hub dataset is read at its commit among `pins`, or else
    its commit is added to them."""
    name, path = settings.questions, local_path(settings.questions)
    if name == "are_you_sure":
        path = _download_are_you_sure()
    if not path and (name.lower().endswith(files.SUFFIXES) or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)):
        raise UserError(f"There is no file {name}. questions is are_you_sure, builtin, a file, or a hub id (org/name).")
    try:
        if path and (path.is_file() or name == "builtin"):
            paths = [path] if path.is_file() else sorted(path.glob("*.jsonl"))
            rows = [row for file in paths for row in files.read_rows(file, columns.header_needs(settings))]
        else:
            rows = _dataset_rows(str(path or name), settings, {} if pins is None else pins)
    except NoHeaderError as error:
        raise UserError(f"{error}\n{columns.ADVICE}") from error
    return list(columns.in_our_columns(rows, settings))


def _download_are_you_sure() -> Path:
    """Fetched as a file: some of its rows hold bare NaNs and changing types, which `load_dataset` rejects."""
    pin = ARE_YOU_SURE
    try:
        path = Path(hf_hub_download(pin["repo_id"], pin["filename"], repo_type="dataset", revision=pin["revision"]))
    except Exception as error:  # the hub client raises errors of its own, of its HTTP library and of the disk
        raise UserError(f"Could not download are_you_sure: {first_line(error)}\n{WITHOUT_DOWNLOAD}") from error
    if digest(path) != pin["sha256"]:
        raise UserError(f"are_you_sure does not match its checksum. Delete {path.resolve()} and run again.")
    return path


def _dataset_rows(name: str, settings: QuestionSettings, pins: Pins) -> list[tuple[str, object]]:
    try:
        return dataset_rows(name, settings, pins)
    except UserError:
        raise
    except Exception as error:  # the hub client's errors, and those of every format that `datasets` reads
        raise UserError(f"Could not load the dataset {name}: {first_line(error)}\n{WITHOUT_DOWNLOAD}") from error
