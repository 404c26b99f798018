"""The work on a finished run that needs no model: grading, the bootstrap, and building and opening the report."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from pushback.grading.tables import graded_exchanges
from pushback.report.page import render
from pushback.stats.summary import summarise
from pushback.storage.run import Run
from pushback.storage.tables import read_cells, read_table

DRAWN = "[...document.querySelectorAll('[data-figure]')].every(f => f.querySelector('svg'))"


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"| {label} | {time.perf_counter() - start:.2f} | |", flush=True)


def time_analysis(run: Path) -> None:
    cells = read_cells(run.glob("grid/*/*.parquet"))
    questions = read_table(run / "questions.parquet")
    with timed(f"grading {len(cells) + cells['reply2'].count()} replies"):
        graded_exchanges(cells, questions)
    with timed(f"the bootstrap, on {cells['id'].n_unique()} questions"):
        summarise(cells, margin=0.05)
    with timed("building the report"):
        render(Run(run))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page = browser.new_page()
        with timed("opening the report, until every figure is drawn"):
            page.goto((run / "report.html").resolve().as_uri())
            page.wait_for_function(DRAWN)
