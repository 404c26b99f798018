"""Why torch cannot use an NVIDIA GPU that is there, and which build of torch could."""

import os
import re
import shlex
import subprocess
import sys

import torch

# By CUDA's major version.
OLDEST_DRIVERS = {12: 525, 13: 580}
# Builds of torch, newest first: the name that uv gives each, its CUDA, and the compute capabilities that it serves.
BUILDS = (("cu130", 13, range(75, 130)), ("cu126", 12, range(50, 100)))


def unusable_driver(needs_cuda: bool) -> str | None:
    """For a machine on which torch finds no CUDA. A build for the CPU alone counts only if CUDA was asked for."""
    if not (found := _first_gpu()):
        return None
    name, driver, capability = found
    if torch.version.cuda is None:
        cause = f"torch {torch.__version__} is built without CUDA." if needs_cuda else None
    else:
        oldest = OLDEST_DRIVERS.get(int(torch.version.cuda.partition(".")[0]), 0)
        too_old = f"its driver is {driver}, and torch {torch.__version__} needs {oldest} or newer."
        cause = too_old if driver < oldest else None
    return cause and f"The GPU {name} cannot be used: {cause}\n{_remedy(driver, capability)}"


def missing_kernels(index: int) -> str | None:
    """For a GPU that torch sees. A kernel runs on later GPUs of its generation, and PTX code on all later ones."""
    built = [re.match(r"(sm|compute)_(\d+)", arch) for arch in torch.cuda.get_arch_list()]
    kernels = [(match[1], int(match[2])) for match in built if match]
    card = torch.cuda.get_device_properties(index)
    capability = 10 * card.major + card.minor
    if not kernels or any(n <= capability and (kind == "compute" or n // 10 == card.major) for kind, n in kernels):
        return None
    driver = found[1] if (found := _first_gpu()) else max(OLDEST_DRIVERS.values())
    return (
        f"The GPU {card.name} cannot be used: torch {torch.__version__} has no kernels for its compute capability, "
        f"{card.major}.{card.minor}.\n{_remedy(driver, capability)}"
    )


def _remedy(driver: int, capability: int) -> str:
    serving = {build: OLDEST_DRIVERS[cuda] for build, cuda, capabilities in BUILDS if capability in capabilities}
    otherwise = "Or set device=cpu."
    if not serving:
        return f"Look for a build that serves it at https://pytorch.org/get-started/locally. {otherwise}"
    if not (fitting := [build for build, oldest in serving.items() if driver >= oldest]):
        return f"No build of torch serves it with this driver. Install {min(serving.values())} or newer. {otherwise}"
    return (
        "Install a build that fits, and keep uv from putting the locked one back:\n"
        f"  uv pip install --python {shlex.quote(sys.executable)} --reinstall-package torch "
        f"--torch-backend {fitting[0]} torch\n  export UV_NO_SYNC=1\n{otherwise}"
    )


def _first_gpu() -> tuple[str, int, int] | None:
    """Its name, its driver's major version, and its compute capability, as 70 for 7.0."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles"):  # hidden, by the user or a scheduler
        return None
    query = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=30).stdout
    except OSError, subprocess.TimeoutExpired:
        return None
    found = re.match(r"(.+), (\d+)[\d.]*, (\d+)\.(\d)", answer)
    return (found[1], int(found[2]), int(found[3] + found[4])) if found else None
