#!/bin/sh
# properties = {properties}
({exec_job})
status=$?
# For status.py, so that it needs no accounting. The variables are those of Slurm, LSF, PBS and SGE.
id=${{SLURM_JOB_ID:-${{LSB_JOBID:-${{PBS_JOBID:-$JOB_ID}}}}}}
cd "${{PBS_O_WORKDIR:-.}}" && mkdir -p .snakemake/cluster && echo $status > ".snakemake/cluster/${{id%%.*}}.exit"
exit $status
