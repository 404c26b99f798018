# uv run snakemake --profile profiles/slurm; add `--config device=cuda` for one GPU per job, and `gpus=N` for more.
# See docs/clusters.md.
executor: slurm
jobs: 50
# Attempt n asks for n times the memory and time.
retries: 2
latency-wait: 60
local-cores: 2
# squeue works without accounting. The executor turns to sacct where finished jobs leave the queue too soon.
slurm-status-command: squeue
slurm-jobname-prefix: pushback
slurm-init-seconds-before-status-checks: 10

# Without these, Slurm's default partition and account are used.
# default-resources:
#   slurm_partition: gpu
#   slurm_account: my-lab
#   gpu_model: a100
