"""A copy of another run's vector, once it is known to fit."""

from pathlib import Path
from typing import TYPE_CHECKING

from job import running

from transformers import AutoConfig

from pushback.borrowing import check_borrowing
from pushback.models import Model
from pushback.results import Run
from pushback.store import read_table
from pushback.writing import write_whole

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake) as job:
    model, lender = (
        Model.read(job.input.model),
        Run(Path(job.settings.vector_from or ""), [snakemake.wildcards["file"]]),
    )
    config = AutoConfig.from_pretrained(model.folders()[-1], trust_remote_code=False).get_text_config()
    check_borrowing(lender, config.num_hidden_layers, config.hidden_size, read_table(job.input.questions), job.settings)
    write_whole(job.output.vector, (lender.folder / snakemake.wildcards["file"]).read_bytes())
