"""Jobs on one machine share its GPUs by memory, through file locks that end with the process."""

import math
import sys
import time
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

UNITS_PER_GPU = 32
SECONDS_BETWEEN_TRIES = 0.5

_reserved: list[BaseFileLock] = []


def reserve(gpus: dict[str, int], needed_bytes: int, folder: Path) -> str:
    """Wait for room, and keep it until the process ends. `gpus` maps each GPU's name to its memory."""
    announced = False
    while (found := try_reserve(gpus, needed_bytes, folder)) is None:
        if not announced:
            print("Waiting for another job to leave room on a GPU.", file=sys.stderr, flush=True)
            announced = True
        time.sleep(SECONDS_BETWEEN_TRIES)
    _reserved.extend(found[1])
    return found[0]


def try_reserve(gpus: dict[str, int], needed_bytes: int, folder: Path) -> tuple[str, list[BaseFileLock]] | None:
    """The GPU with the most room, so that jobs spread before they share. A job that may not fit on any gets the
    largest to itself."""
    needed_bytes = min(needed_bytes, max(gpus.values()))
    with FileLock(folder / "choosing.lock"):
        free = {name: _free_units(folder, name) for name in gpus}
        best = max(gpus, key=lambda name: len(free[name]) * gpus[name])
        units = math.ceil(UNITS_PER_GPU * needed_bytes / gpus[best])
        taken = free[best][:units] if len(free[best]) >= units else []
        for lock in (lock for locks in free.values() for lock in locks if lock not in taken):
            lock.release()
    return (best, taken) if taken else None


def _free_units(folder: Path, gpu: str) -> list[BaseFileLock]:
    locks: list[BaseFileLock] = []
    for unit in range(UNITS_PER_GPU):
        lock = FileLock(folder / f"{gpu}-{unit}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        locks.append(lock)
    return locks
