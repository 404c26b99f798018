"""Where a pinned model's files are on this machine."""

from pathlib import Path

from pushback.errors import UserError
from pushback.models.downloads import MODEL_FILES, download
from pushback.paths import user_path
from pushback.storage.digests import digest_files
from pushback.storage.model import Model


def folder_of(model: Model) -> Path:
    """A hub model is downloaded again if it has left the cache."""
    if not model.path:
        return download(model.name, model.revision)
    if folder_revision(model.path) != model.revision:
        raise UserError(
            f"The folder {model.path} is missing, or has changed since the run pinned it. Run the workflow again "
            "once nothing writes there. On a cluster, every node must see it."
        )
    return user_path(model.path)


def folders_of(model: Model) -> list[Path]:
    """The model's folder. For an adapter, its own and then its base's."""
    return [folder_of(part) for part in (model, model.base) if part]


def folder_revision(path: str) -> str | None:
    """The digest of the files that loading reads, or None if `path` is no folder."""
    folder = user_path(path)
    return digest_files([f for p in MODEL_FILES for f in folder.glob(p)], folder) if folder.is_dir() else None
