"""Jobs on one machine share its GPUs by memory, through file locks, which end with the process at the latest."""

import gc
import math
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

UNITS_PER_GPU = 32
SECONDS_BETWEEN_TRIES = 0.5


@dataclass(eq=False)
class Reservation:
    gpus: list[str]
    locks: list[BaseFileLock]

    def release(self) -> None:
        for lock in self.locks:
            lock.release()
        _held.discard(self)


_held: set[Reservation] = set()


def reserve(gpus: dict[str, int], needed_bytes: int, count: int, folder: Path) -> Reservation:
    """Wait for `needed_bytes` on each of `count` GPUs. `gpus` maps each GPU's name to its memory.

    A process that already holds a reservation takes what room there is, since it might be waiting for itself.
    """
    if _held:
        gc.collect()  # a model that is no longer used gives its room back when it is collected
    announced = False
    while (found := try_reserve(gpus, needed_bytes, count, folder, or_less=bool(_held))) is None:
        if not announced:
            print("Waiting for another job to leave room on a GPU.", file=sys.stderr, flush=True)
            announced = True
        time.sleep(SECONDS_BETWEEN_TRIES)
    _held.add(found)
    return found


def try_reserve(
    gpus: dict[str, int], needed_bytes: int, count: int, folder: Path, or_less: bool = False
) -> Reservation | None:
    """The GPUs with the most room, so that jobs spread before they share. It takes all of them or none, so that two
    jobs never wait for each other."""
    units = {name: math.ceil(UNITS_PER_GPU * needed_bytes / memory) for name, memory in gpus.items()}
    with FileLock(folder / "choosing.lock"):
        free = {name: _free_units(folder, name) for name in gpus}
        best = sorted(gpus, key=lambda name: -len(free[name]) * gpus[name])[:count]
        has_room = or_less or all(len(free[name]) >= units[name] for name in best)
        taken = [lock for name in best for lock in free[name][: units[name]]] if has_room else []
        for lock in (lock for locks in free.values() for lock in locks if lock not in taken):
            lock.release()
    return Reservation(best, taken) if has_room else None


def _free_units(folder: Path, gpu: str) -> list[BaseFileLock]:
    locks: list[BaseFileLock] = []
    for unit in range(UNITS_PER_GPU):
        lock = FileLock(folder / f"{gpu}-{unit}.lock", thread_local=False)  # another thread may release it
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        locks.append(lock)
    return locks
