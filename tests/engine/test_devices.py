import pytest
import torch

from pushback.engine import devices, gpus
from pushback.errors import UserError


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
