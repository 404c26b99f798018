"""Results that an earlier release stored still open. `stored/format-N` is a toy run, without its model and report."""

from pathlib import Path

import pytest

from pushback.models import Model
from pushback.provenance import FORMAT_VERSION, read_records
from pushback.report.page import render
from pushback.report.transcripts import transcripts_of
from pushback.results import Run
from pushback.store import read_array, read_table


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_run_opens_whole(version):
    run = Path(__file__).parent / f"stored/format-{version}/early"
    samples, (vector, metadata) = read_table(run / "samples.parquet"), read_array(run / "vector.safetensors")
    assert (read_array(run / "directions.safetensors")[0][int(metadata["layer"])] == vector).all()
    assert Model.read(run / "model.json").revision == metadata["revision"]
    assert [len(read_table(cell)) for cell in run.glob("grid/*/*.parquet")] == [6, 6]
    assert {"samples", "sweep", "summary"} <= set(read_records(run))
    page = render(Run(run))
    assert len(transcripts_of(Run(run))["replies"]["samples"]) == len(samples) == 10
    assert read_table(run / "summary.csv")["verdict"][-1] in page
