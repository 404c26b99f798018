"""Exported figures can be read without the page."""

import re

import polars as pl

from pushback.report.figures import figures_of
from pushback.report.paper import write_paper_files
from pushback.storage.run import Run
from support.checkout import ROOT
from support.tables import cells


def test_exports_have_their_n_intervals_and_source(run_of, tmp_path):
    write_paper_files(run_of(cells(base="hccx", ablate="hhhc")), folder := tmp_path / "figures")
    assert "75.0% of 4 vs 33.3% of 3" in (folder / "held-change.svg").read_text(encoding="utf-8")
    assert (
        pl.read_csv(folder / "held.csv").select(pl.col("held").is_between("low", "high").all(ignore_nulls=False)).item()
    )
    assert pl.read_csv(folder / "held-change.csv")["n", "base_n"].row(0) == (4, 3)
    assert r"75.0\% of 4" in (folder / "grid.tex").read_text()
    for name in ("held", "held-change", "correct_first-change"):
        assert re.search("4 test questions.*95%.*org/model.*builtin", (folder / f"{name}.txt").read_text())


def test_every_caption_says_what_its_figure_rests_on():
    rests_on = r"\d+ (\w+ ){0,2}(question|prompt|pair)|one pair|whose number it gives|could not be measured"
    figures = figures_of(Run(ROOT / "tests/stored/format-2/study"))
    assert [name for name, figure in figures.items() if not re.search(rests_on, figure.caption)] == []
