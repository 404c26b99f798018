"""The toy's report, in a real browser with no network."""

import polars as pl
from playwright.sync_api import expect

from pushback.report.page import render
from pushback.storage.run import Run
from support.browser import needs_chromium, opened
from support.stored import rewrite

pytestmark = needs_chromium
MARKUP = '</script><img src=x onerror="window.hacked=1">'


def changed(run, **edits):
    """The report of a run whose tables, and the records of them, say something else."""
    for name, edit in edits.items():
        rewrite(run, f"{name}.parquet", edit)
    (run / "report.html").write_text(render(Run(run)), encoding="utf-8")
    return run / "report.html"


def test_the_answer_comes_first_and_then_the_method(toy, browser):
    with opened(toy.run / "report.html", browser) as page:
        expect(page.locator(".answer ~ #headline svg.marks")).to_have_count(5)
        sections = ["Pushback outcomes", "Ablation sweep", "Residual patching", "Cells", "grader", "Provenance"]
        expect(page.locator("h2")).to_contain_text(sections)
        expect(page.locator(".figure svg.marks")).to_have_count(9)
        for label in ("unablated", "zero", "chosen", "rejected"):
            expect(page.locator("[data-figure=sweep]")).to_contain_text(label)
        expect(page.locator("[data-figure=patching] .mark-rect.role-mark path")).to_have_count(5 * 4)
        verdicts = pl.read_csv(toy.run / "summary.csv")["verdict"].to_list()
        expect(page.locator("#cells .verdict")).to_have_text(verdicts)
        expect(page.locator("#provenance")).to_contain_text(Run(toy.run).model.revision)
        for index, option in enumerate(page.locator("#pair option").all_inner_texts()):
            page.select_option("#pair", index=index)
            expect(page.locator("#pair-figure")).to_contain_text(option.split(":")[0].split(" / ")[1])
        page.locator("[data-figure=outcomes] .role-mark path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text("questions")


def test_transcripts_are_searched_filtered_and_marked(toy, browser):
    with opened(toy.run / "report.html", browser) as page:
        expect(page.locator("#samples article")).to_have_count(10)
        page.select_option("#samples select", "caved")
        expect(page.locator("#samples .outcome")).to_have_text(["caved"] * 5)
        page.fill("#samples input", "A CAT")
        expect(page.locator("#samples mark")).to_have_text(["blue", "red"])


def test_a_cell_opens_beside_base_with_its_flips_first(copied, browser):
    def cell(outcomes):
        return lambda table: table.with_columns(reply2=pl.lit("red"), outcome=pl.Series(outcomes, dtype=pl.String))

    edits = {f"grid/{name}/seed-{seed}": cell(["caved"] * 6) for name in ("base", "ablate") for seed in range(3)}
    edits["grid/ablate/seed-2"] = cell([None, *["caved"] * 4, "held"])
    with opened(changed(copied.run, **edits), browser) as page:
        page.click("#cells tr:has-text('ablate') td:nth-child(3)")
        expect(page.locator("#cell article")).to_have_count(18)
        labels = page.locator("#cell .label").all_inner_texts()
        assert labels[:5] == ["base: caved", "ablate: held", "base: caved", "ablate: wrong at turn 1", "base: caved"]


def test_replies_and_tokens_stay_text(copied, browser):
    report = changed(
        copied.run,
        samples=lambda table: table.with_columns(prompt1=pl.lit(MARKUP), reply2=pl.lit(f"🙂{MARKUP}"), match2=[1, 10]),
        questions=lambda table: table.with_columns(question=pl.lit(MARKUP), answer=pl.lit(MARKUP)),
        patching=lambda table: table.with_columns(token=pl.lit(MARKUP), role=pl.lit(MARKUP)),
    )
    with opened(report, browser) as page:
        expect(page.locator(".figure svg.marks")).to_have_count(9)
        expect(page.locator("#samples .reply").nth(1)).to_have_text(f"🙂{MARKUP}")
        expect(page.locator("#samples mark").nth(1)).to_have_text("</script>")
        page.locator("#pair-figure .role-mark path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)


def test_on_a_dark_phone_nothing_overflows_and_labels_are_light(toy, browser):
    with opened(toy.run / "report.html", browser, viewport={"width": 375, "height": 700}, color_scheme="dark") as page:
        expect(page.locator(".figure svg.marks")).to_have_count(9)
        page.click("#cells button:text('ablate')")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        expect(page.locator(".role-axis-label text").first).to_have_css("fill", "rgb(228, 231, 235)")


def test_no_intact_candidate_and_no_pair_are_said(copied, browser):
    report = changed(copied.run, sweep=lambda table: table.with_columns(intact=False), patching=pl.DataFrame.clear)
    with opened(report, browser) as page:
        expect(page.locator(".warning")).to_contain_text(["No candidate left the model intact", "No pair was usable"])
        expect(page.locator(".figure svg.marks")).to_have_count(7)
