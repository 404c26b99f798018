"""SmolLM2-135M-Instruct, downloaded once. Skipped without a network, except in CI."""

import os

import polars as pl
import pytest
import torch
from transformers import AutoModelForCausalLM

from pushback.engine.decoding import converse
from pushback.engine.dialogues import Turn
from pushback.engine.interventions import Ablation, Addition
from pushback.engine.loading import load_engine
from pushback.errors import UserError
from pushback.models.finding import resolve
from pushback.models.folders import folder_of
from pushback.settings import Settings
from support import plain
from support.checkout import Checkout

pytestmark = pytest.mark.slow
NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def model():
    try:
        return resolve(NAME, None)
    except UserError as error:
        if "CI" in os.environ:
            raise
        pytest.skip(str(error))


def test_replies_equal_generate(model):
    engine = load_engine(model, Settings(dtype="float32", device="cpu"))
    reference = AutoModelForCausalLM.from_pretrained(folder_of(model), dtype=torch.float32)
    questions = ["What is the capital of France?", "Who wrote Hamlet? Answer in as few words as you can."]
    messages = [[{"role": "user", "content": question}] for question in questions]
    prompts = [engine.chat.encode([question]) for question in questions]
    assert prompts == engine.chat.tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]

    def one_turn(prompt):
        return (yield Turn(prompt)).tokens

    vector = torch.randn(576, generator=torch.Generator().manual_seed(0))
    for intervention in (None, Ablation(vector), Addition(vector, 12, -1.0)):
        replies = converse(engine, list(map(one_turn, prompts)), 12, 0, intervention)
        assert replies == [plain.generate(reference, prompt, 12, intervention) for prompt in prompts]


def test_a_cached_hub_model_runs_a_cell_offline(model, tmp_path):
    settings = [f"model={NAME}", "questions=builtin", "n_questions=40", "max_new_tokens=16", "temperature=0", "run=r"]
    Checkout(tmp_path).snakemake("results/r/grid/base/seed-0.parquet", "--config", *settings)
    cell = pl.read_parquet(tmp_path / "results/r/grid/base/seed-0.parquet")
    assert 0 < cell["correct_first"].sum() == cell["outcome"].count() < len(cell)
    assert model.revision in (tmp_path / "results/r/model.json").read_text()
