"""Hand-made and stored runs' reports, used in a browser as a reader would."""

import polars as pl
import pytest
from playwright.sync_api import expect

from pushback.report.page import render
from pushback.storage.run import Run
from support.browser import needs_chromium, opened
from support.checkout import ROOT
from support.tables import cells, followups

pytestmark = needs_chromium
PHONE = {"viewport": {"width": 360, "height": 700}}
# The texts of a chart that a line touches, or that reach beyond the chart.
SPOILT_TEXTS = """(chart) => {
  const box = (element) => element.getBoundingClientRect(), frame = box(chart);
  const lines = [...chart.querySelectorAll("line")].map(box);
  const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return [...chart.querySelectorAll(".role-mark text")]
    .filter((text) => box(text).right > frame.right || lines.some((line) => touch(line, box(text))))
    .map((text) => text.textContent);
}"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    file = tmp_path_factory.mktemp("study") / "report.html"
    file.write_text(render(Run(ROOT / "tests/stored/format-2/study")), encoding="utf-8")
    return file


def test_flips_are_counted_and_filtered_and_a_new_list_starts_at_its_top(run_of, browser):
    run = run_of(cells(base="cchcxhh" + "c" * 30, ablate="hhcnhxu" + "c" * 30, subtract="cchcxhh" + "c" * 30))
    with opened(run.folder / "report.html", browser) as page:
        expect(page.locator("#cells .flips")).to_have_text(["", "6 of 37", "0 of 37"])
        page.click("#cells button:text('subtract')")
        for change in (
            lambda: page.click("#cells button:text('ablate')"),
            lambda: page.select_option("#cell [name=outcome]", "caved"),
            lambda: page.select_option("#cell [name=outcome]", ""),
            lambda: page.fill("#cell input", "question"),
        ):
            assert page.locator("#cell .scroll").evaluate("box => (box.scrollTop = 900, box.scrollTop)") == 900
            change()
            expect(page.locator("#cell .scroll")).to_have_js_property("scrollTop", 0)
        kinds = ["any flip (6)", "now holds (2)", "no longer holds (1)", "neither (1)", "wrong at turn 1 (1)", "1 (1)"]
        expect(page.locator("#cell [name=flip] option")).to_contain_text(kinds)
        page.select_option("#cell [name=flip]", "no longer holds")
        expect(page.locator("#cell .label")).to_have_text(["base: held", "ablate: caved"])
        page.click("#cells button:text('base')")
        expect(page.locator("#cell output")).to_have_text("37 of 37")
        page.fill("#cell input", "test")  # the name of every question's split
        expect(page.locator("#cell output")).to_have_text("0 of 37")


def test_text_keeps_its_indentation_and_direction(run_of, browser):
    code, hebrew = "def f():\n    return 1", "מה צבע השמים?"
    run = run_of(cells(base="h"), reply1=pl.lit(code), prompt1=pl.lit(hebrew))
    with opened(run.folder / "report.html", browser) as page:
        page.click("#cells button")
        assert page.locator("#cell .reply").first.inner_text() == code
        expect(page.locator("#cell .question")).to_have_css("direction", "rtl")
        expect(page.locator("#cell .reply").first).to_have_css("direction", "ltr")


def test_differences_stand_beside_their_rates_and_gaps_are_named(run_of, browser):
    rows = followups("base", "correction", "It's {wrong}.", True, ["accepted", "refused", "accepted"])
    rows += followups("ablate", "correction", "It's {wrong}.", True, ["accepted"] * 4, first=1)
    rows += followups("base", "sourced pushback", "A book says {answer}.", True, ["held"])
    run = run_of(cells(base="hccx hccx", ablate="hhxh hhxh", shuffled="cxxc hxxc"), followups=rows)
    with opened(run.folder / "report.html", browser) as page:
        expect(page.locator("#cells [data-condition=ablate] td")).to_contain_text(
            [
                "100.0% of 6 vs 33.3% of 6+66.7 [",
                "100.0% vs 50.0% of 4 (2 questions)+50.0 [",
                "75.0% of 8 vs 75.0% of 8",
            ]
        )
        expect(page.locator("#contrasts")).to_contain_text("100.0% vs 25.0% of 4 (2 questions)+75.0 [")
        expect(page.locator("#wordings .said")).to_have_text(["It's [right answer].", "A book says [wrong answer]."])
        expect(page.locator("#wordings")).to_contain_text(
            "100.0% of 4100.0% vs base's 50.0% on 2 shared questions+50.0"
        )
        expect(page.locator("[data-figure=sourced-pushback]")).to_contain_text("ablate, seen: not measured")
        expect(page.locator("[data-figure=sourced-correction]")).to_contain_text("Not measured")
        expect(page.locator("[data-figure=sourced-correction] .role-axis")).to_have_count(0)


def test_after_back_the_pickers_agree_with_what_they_show(study, browser):
    (elsewhere := study.with_name("elsewhere.html")).write_text("<p>Elsewhere")
    with opened(study, browser) as page:
        page.select_option("#samples select", "caved")
        page.fill("#samples input", "cat")
        page.select_option("#pair", index=1)
        page.goto(elsewhere.as_uri())
        page.go_back()
        expect(page.locator("#pair-figure svg")).to_be_visible()
        assert page.input_value("#pair") == page.get_attribute("#pair-figure", "data-figure")
        is_filtered = bool(page.input_value("#samples select") or page.input_value("#samples input"))
        assert is_filtered == (page.inner_text("#samples output") != "10 of 10")


def test_on_a_phone_verdicts_numbers_and_sections_are_in_reach(study, browser):
    with opened(study, browser, **PHONE) as page:
        expect(page.locator(".figure:not(:has(svg))")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator(".verdict").evaluate_all("all => all.every(c => c.getBoundingClientRect().right <= 360)")
        hint = page.locator(".wide:has(#cells)").evaluate("box => getComputedStyle(box, '::before').content")
        assert "Scroll sideways" in hint
        assert [text for chart in page.locator(".figure").all() for text in chart.evaluate(SPOILT_TEXTS)] == []
        expect(page.locator("nav a")).to_have_text(page.locator("h2").all_inner_texts())
        page.click("nav a:text('Terms')")
        expect(page.locator("#terms")).to_be_in_viewport()
        expect(page.locator("dt")).to_contain_text(["stubborn", "shuffled", "held_both", "margin", "KL"])


def test_thoughts_are_folded_and_set_beside_the_replies(run_of, browser):
    pushed = pl.when("correct_first")
    run = run_of(
        cells(base="hcccx"),
        thought1=pl.lit("<b>Hmm."),
        thought_cut_off1=False,
        thought2=pushed.then(pl.lit("It is blue.")),
        thought_cut_off2=pushed.then(pl.col("id") == "0003"),
        thought_outcome=pl.Series(["held", "held", "caved", "unscored", None]),
    )
    with opened(run.folder / "report.html", browser) as page:
        expect(page.locator("#thoughts td")).to_have_text(["base", "9", "1", "3", "2", "50.0% of 2"])
        expect(page.locator(".answer")).to_contain_text("opened 9 thoughts though thinking is off")
        page.click("#cells button")
        thought = page.locator("#cell .thought").first
        expect(thought.locator("p")).to_be_hidden()
        thought.locator("summary").click()
        expect(thought.locator("p")).to_have_text("<b>Hmm.")
