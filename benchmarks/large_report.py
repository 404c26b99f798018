"""The report at 10,000 questions: a real run's questions and replies, repeated. Give the run's folder."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.analysis import DRAWN, timed
from pushback.report.page import render
from pushback.storage.run import Run

N_QUESTIONS = 10_000


class Enlarged(Run):
    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self.copies = round(N_QUESTIONS / len(super().table("questions.parquet")))
        self.cells = self.repeated(self.cells)

    def repeated(self, table: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(table.with_columns(id=pl.col("id") + "+" * copy) for copy in range(self.copies))

    def table(self, file: str) -> pl.DataFrame:
        table = super().table(file)
        return self.repeated(table) if file in ("questions.parquet", "samples.parquet") else table


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "report.html")
        with timed("building"):
            file.write_text(render(Enlarged(sys.argv[1])), encoding="utf-8")
        print(f"{file.stat().st_size / 10**6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page = browser.new_page()
        with timed("opening, until every figure is drawn"):
            page.goto(file.as_uri())
            page.wait_for_function(DRAWN)
        with timed("opening a cell"):
            page.locator("#cells button").last.click()
            page.wait_for_selector("#cell article")
        with timed("searching the samples"):
            page.fill("#samples input", "capital")
            print(page.inner_text("#samples output"))


if __name__ == "__main__":
    main()
