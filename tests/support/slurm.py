"""A one-node Slurm. Its daemons listen on every address, so they get a network of their own, which commands enter."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.checkout import wait_until

TOOLS = ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare", "nsenter")
CONFIG = """\
ClusterName=pushback
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=12000 Gres=gpu:1
PartitionName=cpu Nodes=ALL Default=YES
PartitionName=gpu Nodes=ALL
"""


def can_start():
    return all(map(shutil.which, TOOLS)) and os.geteuid() == 0


@contextmanager
def one_node():
    """Yields the words that go before a command to run it there. Its one GPU exists only in the scheduler's books."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(CONFIG.format(host=socket.gethostname().split(".")[0], folder=folder))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\n")

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        # The executor drops SLURM_CONF inside a job, so the file must be in its usual place. 127.0.0.2 is there
        # because glibc resolves no IPv4 address on a host that has only 127.0.0.1.
        script = f"ip link set lo up; ip addr add 127.0.0.2/8 dev lo; mount --bind {folder} /etc/slurm; echo ready"
        private = ["unshare", "--net", "--mount", "sh", "-ec", f"{script}; exec sleep infinity"]
        holder = start(*private, stdout=subprocess.PIPE)
        assert holder.stdout.readline() == b"ready\n"
        enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount", "--wd=."]

        subprocess.run(["mungekey", "--keyfile", folder / "key"], check=True)
        files = [f"--{name}-file={folder / name}" for name in ("key", "pid", "seed")]
        start(*enter, "munged", "--foreground", f"--socket={folder}/munge", *files)
        wait_until((folder / "munge").exists)
        start(*enter, "slurmctld", "-D")
        start(*enter, "slurmd", "-D")
        wait_until(lambda: b"idle" in subprocess.run([*enter, "sinfo", "-ho", "%t"], capture_output=True).stdout)
        stack.callback(subprocess.run, [*enter, "scancel", "--user=root"])
        yield enter
