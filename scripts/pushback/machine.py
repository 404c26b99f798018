"""The cores and memory that this process may really use, and what a model job needs of them."""

import ctypes
import os
import platform
from pathlib import Path

import psutil

GIB = 2**30
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [text.split() for text in _limits("", "cpu.max")]
    quotas += map(list, zip(_limits("cpu", "cpu.cfs_quota_us"), _limits("cpu", "cpu.cfs_period_us"), strict=True))
    return max(1, min([cores, *(int(quota) // int(period) for quota, period in quotas if quota.isdigit())]))


def usable_memory() -> int:
    limits = _limits("", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())])


def cache_bytes(weight_bytes: int) -> int:
    """The room for keys and values that the engine plans its batches for."""
    return max(3 * GIB // 2, weight_bytes // 2)


def job_bytes(weight_bytes: int) -> int:
    """An upper estimate for one model job: weights, a cache that may overshoot, activations and the libraries."""
    return weight_bytes + 3 * cache_bytes(weight_bytes) // 2 + 2 * GIB


def keep_freed_memory() -> None:
    """glibc returns freed activations to the system after every layer, and faulting them back in takes about a
    seventh of a long pass."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, GIB // 2)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 * 2**20)


def _limits(controller: str, name: str) -> list[str]:
    """A control file of this process's cgroup and of every cgroup above it. Version 2 has no controller's name."""
    if not MEMBERSHIP.exists():
        return []
    groups = [line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()]
    own = [Path(path.lstrip("/")) for _, controllers, path in groups if controller in controllers.split(",")]
    files = [CGROUPS / controller / folder / name for path in own for folder in (path, *path.parents)]
    return [file.read_text().strip() for file in files if file.exists()]
