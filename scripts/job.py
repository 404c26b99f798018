"""The script of every rule. It prepares the process, and hands over to pushback.workflow.runner."""

import atexit
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# The library beside this file is the one that was fingerprinted, so it comes before any installed copy.
sys.path.insert(0, str(Path(__file__).parent))
import_module("pushback")

# Snakemake appends its own search path to the job's. In a conda environment, torch would find packages for another
# Python there. So everything from the second folder that holds Snakemake on is cut off.
holders = [place for place, entry in enumerate(sys.path) if Path(entry, "snakemake/__init__.py").exists()]
if len(holders) > 1:
    del sys.path[holders[1] :]

os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)
# By default torch's idle threads spin for so long that one other busy program makes decoding three times slower.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")


def leave() -> None:
    """Ends the process before Python unloads torch, which is slow and prints warnings. It is registered first, so it
    runs after the exit handlers of every library that the job imports."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


status = 1
atexit.register(leave)
status = import_module("pushback.workflow.runner").run_job(snakemake)
