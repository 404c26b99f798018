# uv run snakemake --profile profiles/cluster-generic, for PBS Pro, Torque, SGE, LSF or Slurm. See docs/clusters.md.
# Each scheduler's flags are in schedulers.py.
executor: cluster-generic
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: cancel.py
jobscript: jobscript.sh
jobs: 50
# Attempt n asks for n times the memory and time.
retries: 2
latency-wait: 60
local-cores: 2

# default-resources:
#   queue: gpu
#   account: my-lab
