"""A hub model's files, through the Hugging Face cache."""

import re
from contextlib import suppress
from pathlib import Path

lazy from huggingface_hub import constants, errors, hf_hub_download, snapshot_download

from pushback.errors import UserError, first_line

SMALL_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.tiktoken"]
MODEL_FILES = [*SMALL_FILES, "*.safetensors"]
COPIES = ["*/*", "consolidated*"]  # the same weights again, for other programs


def download(name: str, revision: str | None, files: list[str] = MODEL_FILES) -> Path:
    """A commit that is whole in the cache needs no network. One that is only partly there is never returned."""
    try:
        commit = _commit(name, revision)
        return Path(snapshot_download(name, revision=commit, allow_patterns=files, ignore_patterns=COPIES))
    except Exception as error:  # the hub client raises errors of its own, of its HTTP library and of the disk
        raise UserError(
            f"Could not download the model {name}: {_cause(error, revision)}\n"
            "A folder can be given as model=PATH, and this needs no download:\n  uv run snakemake --config tiny=true"
        ) from error


def _commit(name: str, revision: str | None) -> str | None:
    """The commit that transformers would load: the one from which the config is served. A mirror's listing may name a
    newer one, whose files it does not have."""
    for config in () if re.fullmatch("[0-9a-f]{40}", revision or "") else ("config.json", "adapter_config.json"):
        with suppress(errors.EntryNotFoundError):
            return Path(hf_hub_download(name, config, revision=revision)).parent.name
    return revision


def _cause(error: Exception, revision: str | None) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "it is gated. Accept its terms on its hub page, then run `uv run hf auth login`."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "the hub has no such model. Check the spelling; if it is private, run `uv run hf auth login`."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"it has no revision {revision}. Give one of its branches, tags or commits."
    if constants.HF_HUB_OFFLINE:
        return (
            f"it is not whole in the cache {constants.HF_HUB_CACHE}, and HF_HUB_OFFLINE is set, as in every cluster "
            "job. Unset that, or point HF_HOME to a folder that every node sees."
        )
    return f"{first_line(error)}\nCheck the name and the network, then run the same command again."
