"""Each scheduler's commands. Sites differ, above all in SGE's `smp`, `mem_free` and `gpu`: change them here."""

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

# Job logs, and the exit statuses that jobscript.sh leaves.
FOLDER = Path(".snakemake/cluster")


@dataclass(frozen=True)
class Scheduler:
    sign: str  # a command whose presence on PATH identifies it; the entries are tried in order
    submit: str  # `gpu` takes the place of {gpus} in a job that needs one
    gpu: str
    queue: str
    account: str
    listing: str  # prints a line that starts with its number for each unfinished job
    cancel: str


SCHEDULERS = {
    "slurm": Scheduler(
        sign="sbatch",
        submit="sbatch --parsable -J {name} -o {log} -c {threads} --mem={mem_mb}M -t {runtime} {gpus}",
        gpu="--gres=gpu:{gpu}",
        queue="-p {queue}",
        account="-A {account}",
        listing="squeue --me --all -h -o %i",
        cancel="scancel",
    ),
    "lsf": Scheduler(
        sign="bsub",
        submit="bsub -J {name} -o {log} -n {threads} -R span[hosts=1] -R rusage[mem={mem_mb}MB/host] -M {mem_mb}MB "
        "-W {runtime} {gpus}",
        gpu="-gpu num={gpu}",
        queue="-q {queue}",
        account="-P {account}",
        listing="bjobs",
        cancel="bkill",
    ),
    "sge": Scheduler(
        sign="qconf",
        submit="qsub -terse -V -cwd -S /bin/sh -N {name} -j y -o {log} -pe smp {threads} "
        "-l mem_free={mem_mb_per_thread}M,h_rt={clock} {gpus}",
        gpu="-l gpu={gpu}",
        queue="-q {queue}",
        account="-P {account}",
        listing="qstat",
        cancel="qdel",
    ),
    "torque": Scheduler(
        sign="qnodes",
        submit="qsub -V -N {name} -j oe -o {log} -l walltime={clock},mem={mem_mb}mb -l nodes=1:ppn={threads}{gpus}",
        gpu=":gpus={gpu}",
        queue="-q {queue}",
        account="-A {account}",
        listing="qstat",
        cancel="qdel",
    ),
    "pbs": Scheduler(
        sign="qsub",
        submit="qsub -V -N {name} -j oe -o {log} -l walltime={clock} -l select=1:ncpus={threads}:mem={mem_mb}mb{gpus}",
        gpu=":ngpus={gpu}",
        queue="-q {queue}",
        account="-A {account}",
        listing="qstat",
        cancel="qdel",
    ),
}


def this_scheduler() -> Scheduler:
    for scheduler in SCHEDULERS.values():
        if shutil.which(scheduler.sign):
            return scheduler
    sys.exit("Error: None of sbatch, bsub and qsub is on PATH. Run this on the cluster's submit host.")


def job_number(text: str) -> str:
    """Of `123`, `123.server` or `Job <123> is submitted`."""
    if not (found := re.search(r"(?m)^(?:Job <|Your job |Submitted batch job )?(\d+)", text)):
        sys.exit(f"Error: There is no job number in the scheduler's answer: {text}")
    return found[1]
