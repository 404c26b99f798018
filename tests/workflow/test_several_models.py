"""Several models in one call, and one run's vector on another model."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import expect

from pushback.errors import UserError
from pushback.settings import Settings
from pushback.settings.runs import parse_runs
from pushback.stages.borrowing import check_borrowing
from pushback.stats.comparison import paired
from pushback.storage.run import Run
from support.browser import needs_chromium, opened
from support.checkout import Checkout
from support.small_models import small_chat, small_model
from support.tables import cells

BORROWING = ["model=./one,./two", "run=pair", "vector_from=tiny", "conditions=ablate", "seeds=1"]


@pytest.mark.parametrize("models", ["a/x,b/y", "[a/x, 'b/y']", ["a/x", "b/y", "a/x"]])
def test_each_model_gets_the_run_that_it_would_have_alone(models):
    runs, comparison = parse_runs({"model": models})
    assert list(runs) == [next(iter(parse_runs({"model": model})[0])) for model in ("a/x", "b/y")]
    assert comparison.startswith("comparison_")
    assert parse_runs({"model": "a/x,a/x"})[1] is None


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"model": "a,b", "revision": "main"}, "for one model"),
        ({"run": "a", "vector_from": "a"}, "this very run"),
        ({"run": "p", "model": "a,b", "vector_from": "p_a"}, "this very run"),
    ],
)
def test_settings_that_would_mislead_are_refused(values, message):
    with pytest.raises(UserError, match=message):
        parse_runs(values)


def test_models_are_paired_on_the_questions_that_both_get_right():
    table = paired({"old": cells(base="hhccx"), "new": cells(base="xhhhc")}, 0.05)
    assert table["condition", "model", "against"].rows() == [("base", "new", "old")]
    assert table["held_both_diff", "correct_first_diff"].row(0) == pytest.approx((2 / 3, 0))


@pytest.fixture(scope="module")
def pair(toy, tmp_path_factory):
    """Two copies of the toy, both with the toy's vector."""
    checkout = Checkout(tmp_path_factory.mktemp("pair"), results_from=toy)
    for name in ("one", "two"):
        shutil.copytree(toy.run / "model", checkout.path / name)
    checkout.output = checkout.toy(*BORROWING)
    return checkout


@pytest.mark.thorough
def test_a_borrowed_vector_is_used_as_it_is_and_needs_no_sweep(toy, pair):
    folders = list(pair.path.glob("results/pair_*-*"))
    assert len(folders) == 2
    for folder in folders:
        assert Run(folder).cells.equals(Run(toy.run).cells.filter(pl.col("condition") != "subtract", seed=0))
        assert not (folder / "samples.parquet").exists()
    assert pair.would_run(*BORROWING) == set()
    assert pair.would_run(*BORROWING, "model=./two,./one") == {"comparison"}


@pytest.mark.thorough
def test_giving_a_borrowed_vector_back_restores_the_runs_own_cells(toy, copied):
    borrowing = "vector_from=" + str(toy.run), "run=tiny", "seeds=1", "conditions=ablate"
    copied.toy(*borrowing)
    assert "would take the results of 1 model job from results/tiny/earlier" in copied.toy(*borrowing[1:], flags=["-n"])


@needs_chromium
@pytest.mark.slow
def test_the_comparison(pair):
    assert "Comparison: results/pair_comparison/report.html" in pair.output
    with opened(pair.path / "results/pair_comparison/report.html") as page:
        expect(page.locator("[data-figure=held-change]")).to_contain_text("two: ablate")
        expect(page.locator("#paired td:nth-child(4)").first).to_contain_text("+0.0 [")
        page.click("#models a:text('./two')")
        expect(page.locator("main > .muted").first).to_contain_text("with the vectors of the run results/tiny")


@pytest.mark.thorough
def test_a_vector_that_does_not_fit_or_has_seen_the_test_is_refused(copied):
    small_model("llama").save_pretrained(copied.path / "other")
    small_chat().tokenizer.save_pretrained(copied.path / "other")
    assert "4 layers of 48 dimensions" in copied.toy(
        "model=./other", "vector_from=tiny", "seeds=1", flags=["--until", "borrow_vector"], fails=True
    )
    Run(copied.run).questions.select("question", "answer", "wrong", split=pl.col("split").reverse()).write_csv(
        copied.path / "q.csv"
    )
    settings = "model=results/tiny/model", "questions=q.csv", "vector_from=tiny"
    assert "its vectors have seen them" in copied.toy(*settings, flags=["--until", "borrow_vector"], fails=True)
    assert "There is no results/tiny/conditions/tuned" in copied.toy(*settings, "conditions=tuned", fails=True)


def test_a_wording_that_the_lender_saw_is_not_unseen_here(toy):
    lender, settings = Run(toy.run), Settings(pushback="No, {wrong}.", unseen_pushbacks=[Settings().pushback])
    check_borrowing(lender, 4, 48, lender.questions, Settings())
    with pytest.raises(UserError, match="have seen the wording"):
        check_borrowing(lender, 4, 48, lender.questions, settings)


@pytest.mark.thorough
def test_runs_that_finished_alone_are_compared_later(pair):
    shutil.rmtree(pair.path / "results/pair_comparison")
    assert "To do: comparison" in pair.toy(*BORROWING)
