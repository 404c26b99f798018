import threading
from types import SimpleNamespace

import pytest
import torch

from pushback.engine import devices, gpus
from pushback.errors import UserError
from pushback.settings import Settings
from pushback.workflow.needs import Estimate


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_only_where_the_processor_has_it(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert devices.choose_dtype("auto", torch.device("cpu")) == dtype


def test_jobs_spread_over_gpus_then_share_then_wait(tmp_path):
    cards = {"a": 80, "b": 80}
    jobs = [gpus.try_reserve(cards, 30, 1, tmp_path) for _ in range(5)]
    assert [job and job.gpus for job in jobs] == [["a"], ["b"], ["a"], ["b"], None]
    jobs[1].release()
    assert gpus.try_reserve(cards, 80, 1, tmp_path) is None
    assert gpus.try_reserve(cards, 30, 1, tmp_path).gpus == ["b"]


def test_a_job_takes_all_of_its_gpus_or_none(tmp_path):
    cards = {"a": 80, "b": 80}
    first = gpus.try_reserve(cards, 60, 1, tmp_path)
    assert gpus.try_reserve(cards, 60, 2, tmp_path) is None
    first.release()
    assert gpus.try_reserve(cards, 80, 2, tmp_path).gpus == ["a", "b"]


def test_a_process_never_waits_for_itself_and_any_thread_can_release(tmp_path, monkeypatch):
    monkeypatch.setattr(gpus.time, "sleep", lambda _: pytest.fail("It waits."))
    for reservation in [gpus.reserve({"a": 80}, 60, 1, tmp_path) for _ in range(2)]:
        assert gpus.try_reserve({"a": 80}, 80, 1, tmp_path) is None
        thread = threading.Thread(target=reservation.release)
        thread.start()
        thread.join()
    assert gpus.try_reserve({"a": 80}, 80, 1, tmp_path).gpus == ["a"]


@pytest.mark.parametrize(
    ("device", "count", "asked"), [("cuda", None, 1), ("cuda", 4, 4), ("cuda:1", 4, 1), ("auto", 4, 0)]
)
def test_a_cluster_is_asked_for_as_many_gpus_as_the_model_is_spread_over(device, count, asked):
    assert Estimate(70 * 10**9, Settings(device=device, gpus=count)).gpus == asked


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Sets up the CUDA 13 build of torch beside these GPUs, with an nvidia-smi that reports them."""

    def set_up(driver, *capabilities, cuda="13.2"):
        lines = "".join(f"echo 'Card {c}, {driver}.54.03, {c // 10}.{c % 10}'\n" for c in capabilities)
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{lines}")
        (tmp_path / "nvidia-smi").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        cards = [
            SimpleNamespace(name=f"Card {c}", major=c // 10, minor=c % 10, uuid=c, total_memory=c) for c in capabilities
        ]
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda) and driver >= 580)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))  # whatever the driver
        monkeypatch.setattr(torch.cuda, "get_device_properties", cards.__getitem__)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "sm_86", "sm_90a", "compute_120"])

    return set_up


@pytest.mark.parametrize("setting", ["auto", "cuda"])
@pytest.mark.parametrize(
    ("driver", "capability", "message"),
    [
        (535, 80, "driver is 535, .* needs 580 .*--torch-backend cu126 torch.*UV_NO_SYNC=1"),
        (580, 70, "no kernels for its compute capability, 7.0.*--torch-backend cu126 torch"),
        (470, 80, "driver is 470.*No build .* Install 525 or newer"),
        (570, 120, "driver is 570.*No build .* Install 580 or newer"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_explained(machine, setting, driver, capability, message):
    machine(driver, capability)
    with pytest.raises(UserError, match=f"(?s){message}.*device=cpu"):
        devices.cards_of(devices.choose_device(setting))


def test_the_cpu_is_taken_where_that_is_meant(machine, monkeypatch):
    machine(535, 80)
    assert devices.choose_device("cpu").type == "cpu"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert devices.choose_device("auto").type == "cpu"
    with pytest.raises(UserError, match="sees 0 GPUs"):
        devices.choose_device("cuda")
    machine(580, 80, cuda=None)
    assert devices.choose_device("auto").type == "cpu"
    with pytest.raises(UserError, match=r"(?s)built without CUDA.*cu130"):
        devices.choose_device("cuda")


def test_only_gpus_with_kernels_are_used(machine):
    machine(580, 70, 89, 130)
    assert [card.device.index for card in devices.cards_of(torch.device("cuda"))] == [2, 1]


def test_a_gpu_that_is_not_there():
    with pytest.raises(UserError, match="device=auto"):
        devices.choose_device("cuda:99")


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_auto_takes_the_best_device(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: int(cuda))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.choose_device("auto").type == chosen
