"""Ask one shard of the drawn questions; or complete the samples, from shards if there are any."""

from typing import TYPE_CHECKING

from job import running

import polars as pl

from model_job import engine_for
from pushback.stages.dialogue import ask, shard_of
from pushback.stages.samples import top_up
from pushback.store import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    questions = read_table(job.input.questions)
    if job.input.shards:
        samples = pl.concat(map(read_table, job.input.shards))
    else:
        samples = ask(engine_for(job), shard_of(questions.filter("drawn"), job.shard), job.settings, job.name)
    if job.shard is None:
        samples = top_up(lambda: engine_for(job), samples, questions, job.settings)
    write_table(samples, job.output.samples, job.fingerprint)
