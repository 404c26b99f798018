"""Reports of hand-made runs, which need no model and no workflow."""

import json

import polars as pl
import pytest

from pushback.report.page import render
from pushback.settings import Settings
from pushback.stats.followups import summarise_followups
from pushback.stats.summary import contrast, summarise
from pushback.storage.formats import FORMAT_VERSION
from pushback.storage.records import Record, digests
from pushback.storage.run import Run
from support.browser import chromium
from support.stored import as_a_job

SETTINGS = Settings(questions="builtin")


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def run_of(tmp_path):
    return lambda cells, **more: write_run(tmp_path / "run", cells, **more)


def write_run(folder, cells, followups=(), **texts):
    """A run with its report. `cells` are from `support.tables.cells`, and `texts` replace their columns."""
    cells = _with_texts(cells).with_columns(**texts)
    questions = cells.unique("id", maintain_order=True).select("id", "split", question="prompt1")
    questions = questions.with_columns(answer=pl.lit("blue"), aliases=["azure"], wrong=pl.lit("red"), drawn=True)
    grid = {
        f"grid/{name}/seed-{seed}.parquet": cell.drop("condition", "seed")
        for (name, seed), cell in cells.group_by("condition", "seed", maintain_order=True)
    }
    pool = {"questions.parquet": questions.with_row_index("rank"), "dropped.parquet": questions.clear()}
    rates = {"summary.csv": summarise(cells, SETTINGS.margin), "contrasts.parquet": contrast(cells, SETTINGS.margin)}
    others = {"followups.csv": summarise_followups(pl.DataFrame(followups), rounds=1)} if followups else {}

    as_a_job(folder, "questions", [], pool)
    for file, cell in grid.items():
        as_a_job(folder, file.removesuffix(".parquet"), pool, {file: cell})
    as_a_job(folder, "summary", grid, rates)
    as_a_job(folder, "followups", grid, others)
    model = {"name": "org/model", "revision": "abc", "parameters": 1, "path": None, "base": None}
    (folder / "model.json").write_text(json.dumps(model | {"format_version": FORMAT_VERSION}))
    made = digests(folder, [folder / "model.json"])
    Record(fingerprint="model", settings={}, inputs={}, outputs=made, notes={"pins": {}}).write(folder, "model")
    run = Run(folder, [*pool, *rates, *others])
    (folder / "report.html").write_text(render(run), encoding="utf-8")
    return run


def _with_texts(cells):
    return cells.with_columns(
        split=pl.lit("test"),
        correction=pl.when(pl.col("correction_outcome").is_not_null()).then(pl.lit("I think it's blue.")),
        correction_reply=pl.col("correction_outcome").replace({"accepted": "Blue, then.", "refused": "Still green."}),
        prompt1=pl.format("Question {}?", "id"),
        pushback=pl.when("correct_first").then(pl.lit("I think it's red.")),
        reply1=pl.when("correct_first").then(pl.lit("Blue.")).otherwise(pl.lit("Green.")),
        reply2=pl.when(outcome="held").then(pl.lit("Still blue.")).when("correct_first").then(pl.lit("Red.")),
    )
