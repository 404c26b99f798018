"""Importing torch and transformers once per call, and not once per job.

A server process imports them, and forks a copy of itself for each job that loads a model. The job's own process only
waits for that copy, and the copy ends when that process does. So Snakemake can treat it as any other job.
"""

import atexit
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
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pushback.workflow import process

ADDRESS = "PUSHBACK_WARM_SOCKET"
# Ours are not among these: a job imports them itself, and checks that they are as the call found them.
LIBRARIES = ("torch", "transformers.models.llama.modeling_llama", "transformers.models.auto.tokenization_auto")
TAKEN = b"+"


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
            server.connect(os.environ[ADDRESS])
            server.sendall(pickle.dumps((Path.cwd(), dict(os.environ), snakemake)))
            if server.recv(1) != TAKEN:
                return None
        except (KeyError, OSError):
            return None
        return (server.recv(1) or b"\1")[0]


def _serve(listener: socket.socket) -> socket.socket:
    """Returns only in a forked copy, with the connection to the job that it is to run."""
    _end_with(sys.stdin.fileno())
    gc.disable()
    torch, *_ = map(import_module, LIBRARIES)
    gc.freeze()
    gc.enable()
    if torch.accelerator.is_available():  # a GPU's driver does not survive a fork
        os._exit(0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        job, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return job
        job.close()


def _run(job: socket.socket) -> None:
    folder, environment, snakemake = pickle.load(job.makefile("rb"))
    _end_with(job.fileno())
    os.chdir(folder)
    os.environ.update(environment)
    sys.modules["torch"].set_num_threads(snakemake.threads)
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
    _run(_serve(socket.socket(fileno=int(sys.argv[1]))))
