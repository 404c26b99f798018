"""pushback run: Snakemake, with this package's workflow, in the current folder."""

import os
import sys
from pathlib import Path

import pushback

BESIDE = Path(pushback.__file__).parent.parent
# A wheel carries the workflow beside the library; a checkout has the library in scripts/.
WORKFLOW = BESIDE / "pushback_workflow" if (BESIDE / "pushback_workflow").is_dir() else BESIDE.parent


def main(arguments: list[str]) -> None:
    command = ["-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), *map(_located, arguments)]
    os.execv(sys.executable, [sys.executable, *command])


def _located(argument: str) -> str:
    """config/study.yaml and the like name the workflow's own files, unless the current folder has them."""
    if argument.startswith("--") and "=" in argument:
        option, _, value = argument.partition("=")
        return f"{option}={_located(value)}"
    is_shipped = argument.startswith(("config/", "profiles/")) and (WORKFLOW / argument).exists()
    return str(WORKFLOW / argument) if is_shipped and not Path(argument).exists() else argument
