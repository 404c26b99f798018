#!/usr/bin/env python3
"""Cancel the jobs whose numbers are given."""

import subprocess
import sys

from schedulers import job_number, this_scheduler

sys.exit(subprocess.call([this_scheduler().cancel, *map(job_number, sys.argv[1:])]))
