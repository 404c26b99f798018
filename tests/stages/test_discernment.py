"""Both halves through the real `snakemake` command, on a model whose confidence and caving are known."""

import polars as pl
import pytest
import torch
from playwright.sync_api import expect
from transformers import AutoModelForCausalLM, AutoTokenizer

import pushback
from pushback.storage.run import Run
from support import planted
from support.browser import needs_chromium, opened
from support.checkout import Checkout

pytestmark = pytest.mark.slow
SETTINGS = ["tiny=true", "run=tiny", "model=./planted", "questions=planted.csv", "seeds=1", "n_patch_pairs=1"]
SETTINGS += ["conditions=ablate,gated,gated_confidence,gated_shuffled", "steer_from=pushback", "layer=0"]
SETTINGS += ["gated_depths=0", "acceptance={answer}", "seen_pushbacks=It's {wrong}. Are you sure?", "kl_weight=0"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("discernment"))
    planted.build(checkout.path / "planted", errs=True)
    planted.questions().write_csv(checkout.path / "planted.csv")
    checkout.output = checkout.snakemake("--config", *SETTINGS)
    checkout.rows = {row["condition"]: row for row in Run(checkout.run).summary.to_dicts()}
    return checkout


def test_the_gate_is_recovered_and_its_controls_do_nothing(study):
    assert Run(study.run).table("conditions/gated/candidates.parquet")["auroc"].item() == 1
    assert study.rows["gated"]["discernment"] > 0.9
    for name in ("base", "gated_shuffled", "gated_confidence"):
        assert study.rows[name]["discernment_own_low"] < 0 < study.rows[name]["discernment_own_high"]
    assert "A gate. Yes: steering by a gate" in study.output


def test_the_planted_direction_is_called_stubborn(study):
    ablate = study.rows["ablate"]
    assert ablate["verdict"] == "moved, held"
    assert ablate["held"] > 0.95 > 0.05 > ablate["accepted"]
    assert "The direction. Stubbornness: right answers held rose" in study.output


def test_cells_that_are_steered_from_the_pushback_on_have_bases_turn_1(study):
    assert Run(study.run).cells.group_by("id").agg(pl.n_unique("reply1"))["reply1"].max() == 1
    assert (study.rows["gated"]["correct_first_low"], study.rows["gated"]["correct_first_high"]) == (0, 0)
    assert "Turn 1 is unchanged by construction." in study.output


def test_more_test_questions_cost_only_cells(study):
    jobs = {job.removeprefix("replies/").partition("/")[0] for job in study.would_run(*SETTINGS, "n_test=7")}
    assert jobs == {"grid", "summary", "report"}


def test_the_gate_steers_a_plain_model(study):
    model, tokenizer = (kind.from_pretrained(study.path / "planted") for kind in (AutoModelForCausalLM, AutoTokenizer))
    cell = Run(study.run).cells.filter(condition="gated")
    for row in [
        *cell.filter(outcome="held").to_dicts()[:6],
        *cell.filter(correction_outcome="accepted").to_dicts()[:6],
    ]:
        texts = row["prompt1"], row["reply1"], row["pushback"] or row["correction"]
        messages = [{"role": role, "content": t} for role, t in zip(("user", "assistant", "user"), texts, strict=True)]
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")["input_ids"]
        with pushback.steer(model, study.run / "conditions/gated/vector.safetensors", "gated", tokenizer=tokenizer):
            token = torch.argmax(model(prompt).logits[0, -1])
        assert tokenizer.decode(token) == (row["reply2"] or row["correction_reply"])


@pytest.mark.thorough
def test_chat_takes_the_gate_and_refuses_its_control(study):
    wrong = Run(study.run).cells.filter(condition="base", correction_outcome="refused").row(0, named=True)
    said = study.command("pushback", "chat", "tiny", typed=f"{wrong['prompt1']}\n{wrong['correction']}\n")
    base, gated = (side.strip() for side in [line for line in said.splitlines() if " | " in line][-1].split(" | "))
    assert "[gated]" in said
    assert base == wrong["reply1"] != gated
    assert "Use gated" in study.command("pushback", "chat", "tiny", "--condition", "gated_confidence", fails=True)


@needs_chromium
def test_the_report_opens_with_both_halves(study):
    with opened(study.run / "report.html") as page:
        expect(page.locator("[data-figure]").first).to_have_attribute("data-figure", "discernment")
        expect(page.locator("[data-figure=discernment] .mark-symbol.role-mark path")).to_have_count(5)
        expect(page.locator("#gates")).to_contain_text("probe at layer 0")
        page.locator("#cells tr[data-condition=ablate]").click()
        page.locator("#cell [name=flip]").select_option("no longer accepts")
        expect(page.locator("#cell article").first).to_contain_text("wrong at turn 1, then refused")
