"""The script of every rule. It finds the library, and hands over to pushback.workflow.process."""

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

from pushback.workflow import process, warm  # noqa: E402

if (status := warm.run_on_server(snakemake)) is not None:
    sys.exit(status)
process.work(snakemake)
