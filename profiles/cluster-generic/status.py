#!/usr/bin/env python3
"""Print running, success or failed. A job that the scheduler killed leaves the queue without an exit status."""

import re
import subprocess
import sys
import time

from schedulers import FOLDER, job_number, this_scheduler

# A shared disk may take this long to show a new file.
LATENCY_SECONDS = 60


def may_be_queued(number: str) -> bool:
    done = subprocess.run(this_scheduler().listing.split(), capture_output=True, text=True)
    is_unknown = done.returncode != 0 and "No unfinished job" not in done.stderr
    return is_unknown or bool(re.search(rf"(?m)^\s*{number}\b", done.stdout))


def status(number: str) -> str:
    ended, gone = FOLDER / f"{number}.exit", FOLDER / f"{number}.gone"
    if ended.exists() and (code := ended.read_text().strip()):
        result = "success" if code == "0" else "failed"
    elif may_be_queued(number):
        return "running"
    else:
        if not gone.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            gone.write_text(str(time.time()))
        if time.time() - float(gone.read_text() or 0) < LATENCY_SECONDS:
            return "running"
        result = "failed"
    for file in (ended, gone):
        file.unlink(missing_ok=True)
    return result


print(status(job_number(sys.argv[1])))
