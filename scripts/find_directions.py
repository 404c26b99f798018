"""Each layer's mean difference between caved and held."""

from typing import TYPE_CHECKING

from job import running

from model_job import engine_for
from pushback.stages.directions import mean_difference
from pushback.stages.samples import check_groups
from pushback.store import read_table, write_array

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    samples = read_table(job.input.samples)
    check_groups(samples, job.settings)
    write_array(mean_difference(engine_for(job), samples).numpy(), job.output.directions, job.fingerprint)
