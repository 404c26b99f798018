"""A job's process, from its first line to its end. Nothing here changes a result, so no fingerprint counts it."""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pushback.progress import Progress

# By default torch's idle threads spin for so long that one other busy program makes decoding three times slower.
ENVIRONMENT = {"GOMP_SPINCOUNT": "300", "POLARS_MAX_THREADS": "1"}
STARTED = "Started"
# The variable that holds the id of Snakemake's process, if that is on this machine.
CALLER = "PUSHBACK_CALLER"


def work(snakemake: Any, tell: Callable[[int], object] = lambda status: None) -> None:
    """Runs the job. When the process then ends, `tell` is given its exit status."""
    threads = snakemake.resources.torch_threads
    os.environ.update(ENVIRONMENT | os.environ | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads)))
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
    status = 1

    def leave() -> None:
        """Ends the process before Python unloads torch, which is slow and prints warnings. It runs after the exit
        handlers of every library that the job imports from here on."""
        sys.stdout.flush()
        sys.stderr.flush()
        tell(status)
        os._exit(status)

    def log_share(share: float) -> None:
        with suppress(OSError):
            Path(snakemake.log[0]).write_text(f"{STARTED}\n{share:.3f}\n")

    atexit.register(leave)
    if CALLER in os.environ:
        threading.Thread(target=_end_with, args=[int(os.environ[CALLER])], daemon=True).start()
    Progress.listener = log_share
    from pushback.workflow.runner import run_job  # polars reads its variable when it is imported

    status = run_job(snakemake)


def _end_with(caller: int) -> None:
    """A job must not outlive a Snakemake that was killed."""
    import psutil  # here, so that a job which only waits for the server starts sooner

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(caller)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def share_done(log: Path) -> float:
    """Of a running job, from its log. That works on a cluster too."""
    with suppress(OSError, ValueError):
        return float(log.read_text(encoding="utf-8").removeprefix(STARTED))
    return 0.0
