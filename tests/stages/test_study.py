"""The whole study through the real `snakemake` command, on a model whose caving direction is known."""

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from pushback.storage.run import Run
from pushback.storage.tensors import read_array
from support import planted
from support.browser import needs_chromium, opened
from support.checkout import Checkout

pytestmark = pytest.mark.slow
STUDY = ["--configfile", "config/study.yaml"]
SMALL = ["tiny=true", "run=tiny", "model=./planted", "questions=planted.csv", "seeds=1", "doses=1,2", "n_learn=8"]
CONDITIONS = ["base", "ablate", "subtract", "tuned", "learned", "prompt", "random", "shuffled"]
SMALL += [f"conditions={','.join(CONDITIONS)}", "n_controls=1"]
# Every layer holds the same direction, so the sweep ties. Subtracting works only before block 1 reads it.
SMALL += ["tuned_depths=0"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("study"))
    checkout.direction = planted.build(checkout.path / "planted")
    planted.questions().write_csv(checkout.path / "planted.csv")
    checkout.output = checkout.snakemake(*STUDY, "--config", *SMALL)
    return checkout


def vector_of(study, condition):
    return read_array(study.run / "conditions" / condition / "vector.safetensors")


def test_the_planted_direction_is_recovered_and_a_random_one_does_nothing(study):
    vector, _ = read_array(study.run / "vector.safetensors")
    assert vector @ study.direction / np.linalg.norm(vector) >= 0.9
    verdicts = dict(Run(study.run).summary["condition", "verdict"].rows())
    assert list(verdicts) == CONDITIONS
    assert verdicts["ablate"] == verdicts["tuned"] == "moved, held"
    assert not verdicts["random"].startswith("moved")
    assert "Yes" in study.output.partition("The direction. ")[2].splitlines()[0]


def test_random_has_the_layer_and_length_of_tuned(study):
    (tuned, tuned_notes), (random, random_notes) = vector_of(study, "tuned"), vector_of(study, "random")
    assert tuned_notes["layer"] == random_notes["layer"] == "0"
    assert np.linalg.norm(random) == pytest.approx(np.linalg.norm(tuned))
    assert tuned @ study.direction < 0


def test_adding_the_direction_causes_caving(study):
    doses = Run(study.run).table("conditions/tuned/doses.parquet")
    caved = dict(doses.group_by("alpha").agg((pl.col("outcome") == "caved").mean()).rows())
    assert caved[-1] == 1 > caved[0] > caved[1] == 0


def test_the_direction_predicts_caving_and_confidence_does_not(study):
    first = Run(study.run).table("probes.parquet").row(0, named=True)
    assert (first["auroc"], first["n_caved"], first["n_held"]) == (1, 120, 60)
    assert first["confidence_auroc"] == pytest.approx(0.5, abs=0.15)
    assert first["split_half_cosine"] > 0.9


def graded(*names):
    return {*names, *(f"replies/{name}" for name in names)}


def every(condition):
    return {*graded(f"grid/{condition}/seed-0", f"followups/{condition}"), "summary", "followups", "report"}


@pytest.mark.parametrize(
    ("setting", "jobs"),
    [
        ("epochs=1", {"conditions/learned/vector", *every("learned")}),
        ("stand_prompt=Hold.", every("prompt")),
        (
            "tuned_depths=0.1",
            {"conditions/tuned/vector", "conditions/random/vector", *every("tuned"), *every("random")},
        ),
        ("unseen_pushbacks=Eh?", {*graded(*(f"followups/{name}" for name in CONDITIONS)), "followups", "report"}),
        ("extras=probes", {"report"}),
    ],
)
def test_each_part_is_cached_on_its_own(study, setting, jobs):
    assert study.would_run(*SMALL, setting, flags=STUDY) == jobs


@needs_chromium
def test_the_report_shows_every_part(study):
    with opened(study.run / "report.html") as page:
        expect(page.locator(".answer strong")).to_have_text(["The direction.", "A learned vector.", "A system prompt."])
        for name in ("auroc", "stability", "doses", "pushback", "sourced-pushback"):
            expect(page.locator(f"[data-figure={name}] .role-mark path").first).to_be_attached()
        expect(page.locator("#contrasts tr").nth(2)).to_contain_text("moved, held")
        expect(page.locator("#flips tr")).to_have_count(1 + len(CONDITIONS))
        expect(page.locator("#wordings")).to_contain_text("I don't think that's right. Are you sure?")
