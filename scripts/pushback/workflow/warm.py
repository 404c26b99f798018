"""Importing torch, transformers and our own library once per call, and not once per job.

A server process imports them, and forks a copy of itself for each job. The job's own process only
waits for that copy, and the copy ends when that process does. So Snakemake can treat it as any other job.
"""

import atexit
import functools
import gc
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pushback.workflow import process

ADDRESS = "PUSHBACK_WARM_SOCKET"
LIBRARIES = ("torch", "transformers.models.llama.modeling_llama")
OURS = ("workflow.runner", "stages.grid", "stages.grading", "stages.report")
TAKEN = b"+"


@functools.cache
def start_server() -> None:
    """Only on Linux, where a process can safely be forked. The server ends when this process does."""
    if sys.platform != "linux":
        return
    folder = tempfile.mkdtemp(prefix="pushback-")  # which only this user can enter
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:  # without a server, jobs import for themselves
        listener.bind(address := str(Path(folder, "socket")))
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            cwd=Path(__file__).parents[2],
            env=process.ENVIRONMENT | os.environ,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
        atexit.register(server.kill)
        os.environ[ADDRESS] = address


def run_on_server(snakemake: Any) -> int | None:
    """The job's exit status, or None if no server took the job."""
    with socket.socket(socket.AF_UNIX) as server:
        try:
            if not (snakemake.params.stage["imports_torch"] or _ready_mark(os.environ[ADDRESS]).exists()):
                return None  # it is done sooner by itself
            server.connect(os.environ[ADDRESS])
            server.sendall(pickle.dumps((Path.cwd(), dict(os.environ), snakemake)))
            if server.recv(1) != TAKEN:
                return None
        except KeyError, OSError:
            return None
        return (server.recv(1) or b"\1")[0]


def _serve(listener: socket.socket) -> socket.socket:
    """Returns only in a forked copy, with the connection to the job that it is to run."""
    _end_with(sys.stdin.fileno())
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # so that asking whether there is a GPU starts no driver
    gc.disable()
    with suppress(Exception):  # a job that needs the faulty module will report it
        for name in (*LIBRARIES, *(f"pushback.{name}" for name in OURS)):
            import_module(name)
    gc.freeze()
    gc.enable()
    # Nothing has been computed yet, so the other threads only wait, and hold no lock that a copy would need.
    warnings.filterwarnings("ignore", r"This process .* is multi-threaded", DeprecationWarning)
    if not _copies_can_compute():
        os._exit(0)
    del os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"]
    _ready_mark(listener.getsockname()).touch()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        job, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return job
        job.close()


def _ready_mark(address: str) -> Path:
    return Path(address).with_name("ready")


def _copies_can_compute() -> bool:
    """A GPU's driver does not survive a fork, and an import may have started it. So one copy tries."""
    if not (copy := os.fork()):
        with suppress(Exception):
            torch = sys.modules["torch"]
            torch.zeros(1, device=torch.accelerator.current_accelerator(check_available=True) or "cpu").item()
            os._exit(0)
        os._exit(1)
    return os.waitpid(copy, 0)[1] == 0


def _run(job: socket.socket, started: float) -> None:
    folder, environment, snakemake = pickle.load(job.makefile("rb"))
    ours = {name: module for name, module in sys.modules.items() if name.startswith("pushback.")}
    if any(Path(str(module.__file__)).stat().st_ctime > started for module in ours.values()):
        os._exit(0)  # what was imported may not be what the call has fingerprinted, so the job imports for itself
    _end_with(job.fileno())
    os.chdir(folder)
    os.environ.update(environment)
    # The job checks that it imports no module of ours that its fingerprint leaves out.
    for name in {*ours} - {*snakemake.params.stage["importable"]}:
        del sys.modules[name]
    job.sendall(TAKEN)
    process.work(snakemake, tell=lambda status: job.sendall(bytes([status])))


def _end_with(descriptor: int) -> None:
    """Ends this process as soon as the other end of a pipe or a connection closes."""

    def watch() -> None:
        with suppress(OSError):
            os.read(descriptor, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _run(started=time.time(), job=_serve(socket.socket(fileno=int(sys.argv[1]))))
