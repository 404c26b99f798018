"""Read, check, rank and split the questions."""

from typing import TYPE_CHECKING

from job import running

from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.store import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    pool, dropped = build_pool(load_rows(job.settings), job.settings)
    write_table(pool, job.output.questions, job.fingerprint)
    write_table(dropped, job.output.dropped, job.fingerprint)
    job.notes |= {"drawn": pool["drawn"].sum(), "pool": len(pool)}
    print(f"questions: {job.notes['drawn']} drawn of {len(pool)}; {len(dropped)} dropped, see {job.output.dropped}")
