"""Find or download the model, and pin its revision."""

from typing import TYPE_CHECKING

from job import running

from pushback.models import resolve

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    toy = str(job.input.toy) if job.input.toy else None
    resolve(job.settings.model, job.settings.revision, job.settings.base_model, toy).write(job.output.model)
