#!/usr/bin/env python3
"""Submit a job script with its rule's resources, and print the job's number."""

import json
import math
import subprocess
import sys
import uuid
from pathlib import Path

from schedulers import FOLDER, job_number, this_scheduler

script, scheduler = Path(sys.argv[1]), this_scheduler()
job = json.loads(script.read_text(encoding="utf-8").split("\n")[1].removeprefix("# properties = "))
resources = job["resources"]
FOLDER.mkdir(parents=True, exist_ok=True)
values = resources | {
    "name": f"pushback-{job['rule']}",
    "log": FOLDER / f"{job['rule']}-{uuid.uuid4().hex[:8]}.log",
    "threads": job["threads"],
    "mem_mb_per_thread": math.ceil(resources["mem_mb"] / job["threads"]),
    "clock": "{}:{:02}:00".format(*divmod(resources["runtime"], 60)),
}
options = [getattr(scheduler, name) for name in ("queue", "account") if resources.get(name)]
submit = scheduler.submit.replace("{gpus}", scheduler.gpu if resources.get("gpu") else "")
command = [word.format_map(values) for word in " ".join([submit, *options]).split()]
# The script goes in on stdin: every scheduler accepts that, and bsub keeps a copy of the script only then.
done = subprocess.run(command, input=script.read_bytes(), stdout=subprocess.PIPE)
if done.returncode:
    sys.exit(f"Error: The scheduler refused: {' '.join(command)}")
number = job_number(done.stdout.decode())
for earlier in FOLDER.glob(f"{number}.*"):  # job numbers come round again
    earlier.unlink()
print(number)
