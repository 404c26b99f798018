import os
import subprocess
import sys

import pytest

from pushback.workflow import machine


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "1000"}),
        ("1:cpu,cpuacct:/a\n2:memory:/a", {"memory/memory.limit_in_bytes": "1000"}),
    ],
    ids=["v2", "v1"],
)
def test_cgroup_memory_limits(tmp_path, monkeypatch, membership, files):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    assert machine.usable_memory() == 1000
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "absent")
    assert machine.usable_memory() > 10**8


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_a_process_that_is_bound_to_one_core_counts_one():
    bound = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    script = f"{bound}; from pushback.workflow.machine import usable_cores; print(usable_cores())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"
