"""Train the toy, and save it as an ordinary model folder."""

from typing import TYPE_CHECKING

from job import running

from pushback.toy import train_toy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    train_toy(job.output.folder, job.settings)
