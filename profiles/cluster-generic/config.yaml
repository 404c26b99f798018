# uv run snakemake --profile profiles/cluster-generic, for PBS Pro, Torque, SGE, LSF or Slurm. See docs/clusters.md.
# Each scheduler's flags are in schedulers.py.
executor: cluster-generic
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: cancel.py
jobscript: jobscript.sh
jobs: 50
# Each retry asks for the first attempt's memory and time again.
retries: 2
latency-wait: 60
local-cores: 2

# default-resources:
#   queue: gpu
#   account: my-lab
