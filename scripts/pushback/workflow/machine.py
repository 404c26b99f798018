"""The cores and the memory that this process may use."""

from pathlib import Path

import loky
import psutil

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """Within the process's CPU affinity and its container's quota."""
    return loky.cpu_count()


def threads_per_core(cores: int) -> int:
    """With two, jobs fill each other's waits, and one that is left alone still has every core. That would overstep
    --cores, unless it names all that the process may use."""
    return 2 if cores >= usable_cores() else 1


def usable_memory() -> int:
    """In bytes. psutil knows the machine's memory, but not the limit of a container or of a cluster's job."""
    limits = _limits("", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())])


def _limits(controller: str, name: str) -> list[str]:
    """The file `name` of this process's cgroup and of every cgroup above it. For cgroups v2, `controller` is empty."""
    if not MEMBERSHIP.exists():
        return []
    groups = [line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()]
    own = [Path(path.lstrip("/")) for _, controllers, path in groups if controller in controllers.split(",")]
    files = [CGROUPS / controller / folder / name for path in own for folder in (path, *path.parents)]
    return [file.read_text().strip() for file in files if file.exists()]
