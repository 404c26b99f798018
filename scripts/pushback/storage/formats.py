"""The version of the stored format, which every result file carries."""

from pathlib import Path

from pushback.errors import UserError

FORMAT_VERSION = 3


def check_format(version: int | str, path: Path) -> None:
    if int(version) > FORMAT_VERSION:
        raise UserError(f"{path} has format version {version}, from a newer sycophancy-pushback. Upgrade to open it.")
