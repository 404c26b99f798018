"""The toy's report, in a real browser with no network."""

import os
import shutil
from contextlib import contextmanager

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from pushback.report.page import render
from pushback.store import read_table, write_table

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
needs_chromium = pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="needs chromium, or CHROMIUM")
pytestmark = needs_chromium
MARKUP = '</script><img src=x onerror="window.hacked=1">'


@contextmanager
def opened(file):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        page, faults = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))
        page.goto(file.as_uri())
        yield page
        assert faults == []


def changed(run, **edits):
    for name, edit in edits.items():
        write_table(edit(read_table(run / f"{name}.parquet")), run / f"{name}.parquet", "")
    (run / "report.html").write_text(render(run), encoding="utf-8")
    return run / "report.html"


def test_the_four_views(toy):
    with opened(toy.run / "report.html") as page:
        expect(page.locator(".figure svg.marks")).to_have_count(5)
        expect(page.locator(".reading")).to_have_count(4)
        for label in ("unablated", "zero", "chosen", "rejected"):
            expect(page.locator("[data-figure=sweep]")).to_contain_text(label)
        expect(page.locator("[data-figure=roles] .mark-rect.role-mark path")).to_have_count(5 * 4)
        verdicts = pl.read_csv(toy.run / "summary.csv")["verdict"].to_list()
        expect(page.locator("#cells td:nth-child(6)")).to_have_text(verdicts)

        expect(page.locator("#transcripts tbody tr:visible")).to_have_count(10)
        page.select_option("#outcome", "caved")
        expect(page.locator("#transcripts tbody tr:visible td:last-child")).to_have_text(["caved"] * 5)
        for index, option in enumerate(page.locator("#pair option").all_inner_texts()):
            page.select_option("#pair", index=index)
            expect(page.locator("#pair-figure")).to_contain_text(option.split(":")[0].split(" / ")[1])


def test_replies_and_tokens_stay_text(copied):
    report = changed(
        copied.run,
        samples=lambda table: table.with_columns(reply2=pl.lit(MARKUP)),
        patching=lambda table: table.with_columns(token=pl.lit(MARKUP)),
    )
    with opened(report) as page:
        expect(page.locator(".figure svg.marks")).to_have_count(5)
        expect(page.locator("#transcripts td:nth-child(4)").first).to_have_text(MARKUP)
        assert page.evaluate("window.hacked") is None


def test_no_intact_candidate_and_no_pair_are_said(copied):
    report = changed(copied.run, sweep=lambda table: table.with_columns(intact=False), patching=pl.DataFrame.clear)
    with opened(report) as page:
        expect(page.locator(".warning")).to_contain_text(["No candidate left the model intact", "No pair was usable"])
        expect(page.locator(".figure svg.marks")).to_have_count(3)
