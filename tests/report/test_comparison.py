"""The page that compares runs, whatever they are called."""

import polars as pl
import pytest
from playwright.sync_api import expect

from pushback.report import comparison
from pushback.report.names import short_names
from pushback.stats.comparison import paired
from pushback.stats.summary import summarise
from support.browser import needs_chromium, opened
from support.stored import as_a_job
from support.tables import cells


@pytest.mark.parametrize(
    "names",
    [
        {"org/one": "one", "./tuned/": "tuned", "C:\\models\\two": "two"},
        {"/a/x/final": "x/final", "/a/y/final/": "y/final", "org/other": "other"},
        {"model": "model", "org/model": "org/model"},
        {"org/m (alpha=4)": "m (alpha=4)", "org/m (pushback=yes/no)": "m (pushback=yes/no)", "org/m": "m"},
        {"a/b": "a/b", "a/b/": "a/b/", "/": "/"},
    ],
)
def test_names_are_short_distinct_and_whole(names):
    assert short_names(names) == names


def page_for(folder, labels):
    runs = {label: cells(base="hccx", subtract="hhcc") for label in labels}
    summaries = [
        summarise(own, 0.05).with_columns(model=pl.lit(label), run=pl.lit(f"old/{i} #"), margin=0.05)
        for i, (label, own) in enumerate(runs.items())
    ]
    as_a_job(folder, "comparison", [], {"models.csv": pl.concat(summaries), "paired.csv": paired(runs, 0.05)})
    return comparison.render(folder)


def test_a_name_may_be_a_number(tmp_path):
    assert "007: subtract" in page_for(tmp_path, ["2", "007"])


@needs_chromium
def test_every_row_has_its_whole_name_and_each_run_its_link(tmp_path, browser):
    long = "model (pushback=<b>My teacher, who is never wrong about such things, says that it is {wrong}.)"
    (tmp_path / "report.html").write_text(page_for(tmp_path, ["/data/tuned/", f"org/{long}"]), encoding="utf-8")
    with opened(tmp_path / "report.html", browser, viewport={"width": 360, "height": 700}) as page:
        lines = page.locator("[data-figure=held-change] .role-mark text")
        expect(lines.first).to_contain_text("tuned: subtract")
        assert f"{long}: subtract" in " ".join(lines.all_text_contents())
        expect(page.locator("#paired tbody tr").first.locator("td")).to_contain_text(
            [long, "tuned", "33.3% vs 33.3% of 3"]
        )
        expect(page.locator("#models a").last).to_have_attribute("href", "../old/1%20%23/report.html")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
