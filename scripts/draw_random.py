"""A random vector with the layer and length of tuned's."""

from typing import TYPE_CHECKING

from job import running

from pushback.stages.controls import random_like
from pushback.store import read_array, write_array

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    tuned, metadata = read_array(job.input.tuned)
    del metadata["fingerprint"]
    write_array(random_like(tuned), job.output.vector, job.fingerprint, **metadata)
