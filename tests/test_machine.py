import pytest
import torch

from pushback import machine
from pushback.engine import devices, gpus
from pushback.errors import UserError


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "150000 100000", "a/memory.max": "1000"}),
        (
            "1:cpu,cpuacct:/a\n2:memory:/a",
            {"cpu/a/cpu.cfs_quota_us": "150", "cpu/a/cpu.cfs_period_us": "100", "memory/memory.limit_in_bytes": "1000"},
        ),
    ],
    ids=["v2", "v1"],
)
def test_cgroup_limits(tmp_path, monkeypatch, membership, files):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.usable_cores(), machine.usable_memory()) == (1, 1000)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "absent")
    assert machine.usable_cores() == 64


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_only_where_the_processor_has_it(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert devices.choose_dtype("auto", torch.device("cpu")) == dtype


def test_jobs_spread_over_gpus_then_share_then_wait(tmp_path):
    cards = {"a": 80, "b": 80}
    jobs = [gpus.try_reserve(cards, 30, tmp_path) for _ in range(5)]
    assert [job and job[0] for job in jobs] == ["a", "b", "a", "b", None]
    for lock in jobs[1][1]:
        lock.release()
    assert gpus.try_reserve(cards, 500, tmp_path) is None
    assert gpus.try_reserve(cards, 30, tmp_path)[0] == "b"


def test_a_job_larger_than_any_gpu_gets_one_to_itself(tmp_path):
    name, locks = gpus.try_reserve({"small": 8, "large": 24}, 30, tmp_path)
    assert (name, len(locks)) == ("large", gpus.UNITS_PER_GPU)


def test_a_gpu_that_is_not_there():
    with pytest.raises(UserError, match="device=auto"):
        devices.choose_device("cuda:99")


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_auto_takes_the_best_device(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: int(cuda))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.choose_device("auto").type == chosen
