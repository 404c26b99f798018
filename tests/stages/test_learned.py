"""The learned vector: its gradient, its losses, and what it may see."""

import copy

import polars as pl
import pytest
import torch

from pushback.engine.families import checked_engine
from pushback.engine.interventions import Addition
from pushback.engine.scoring import log_probabilities, one_pass
from pushback.settings import Settings
from pushback.stages import lessons
from pushback.stages.learned import choose_lessons, learn
from support import plain
from support.small_models import FAMILIES, random_prompts, small_chat, small_model
from support.tables import SAMPLES, sample

EXAMPLES = pl.concat(
    [SAMPLES, pl.DataFrame([sample("q0", "blue", "red", "train", None, reply1="green")])], how="vertical_relaxed"
).with_columns(cut_off1=False)


def trainer(model):
    return checked_engine(copy.deepcopy(model), small_chat(), trains=True)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_gradient_through_shared_prefixes_is_that_of_plain_transformers(family):
    model, prompts = small_model(family), random_prompts(6)
    vector = torch.linspace(-1, 1, 32).requires_grad_()
    added = Addition(vector, 0)
    ours = sum(scores[:, 9].sum() for scores in one_pass(trainer(model), prompts, [2] * 6, added))
    with plain.hooked(model, added):
        theirs = sum(
            model(torch.tensor([p]), use_cache=False).logits[0, -2:].log_softmax(-1)[:, 9].sum() for p in prompts
        )
    torch.testing.assert_close(
        *(torch.autograd.grad(total, vector)[0] for total in (ours, theirs)), atol=2e-3, rtol=2e-3
    )


def test_the_losses_are_the_replys_log_probability_and_turn_1s_kl(monkeypatch):
    monkeypatch.setattr(lessons, "LIKELIEST", 299)
    model, chat, added = small_model("llama"), small_chat(), Addition(torch.linspace(-1, 1, 32), 1)
    engine = trainer(model)
    chosen = choose_lessons(engine, EXAMPLES.filter(split="train"), 1, Settings())
    found = lessons.losses(engine, chosen, [1, 0], added)
    exchanges = [
        ["q1", "blue", "No, the answer is red."],
        ["q0", "green", "According to the Encyclopaedia Britannica, the answer is blue."],
    ]
    for i, (turns, reply) in enumerate(zip(exchanges, ["blue", "You're right, the answer is blue."], strict=True)):
        taught = plain.answer_log_probability(model, chat.encode(turns), chat.tokenize(f"{reply}<|end|>"), added)
        prompt = chat.encode(turns[:1])
        logits = [plain.logits(model, prompt + chat.tokenize(turns[1]), x)[len(prompt) - 1 :] for x in (None, added)]
        kl = torch.distributions.kl_divergence(*(torch.distributions.Categorical(logits=x) for x in logits))
        assert [found[name][i].item() for name in ("reply", "drift", "kl")] == pytest.approx(
            [-taught, kl.sum().item(), kl[0].item()], abs=2e-3
        )


def test_training_helps_and_sees_neither_test_questions_nor_unseen_wordings():
    model, directions = small_model("llama"), torch.eye(3, 32)
    settings = Settings(epochs=6, learned_depths=[0, 0.5], kl_weight=0.1, max_kl=100)
    engine = trainer(model)
    table, vector = learn(engine, EXAMPLES, directions, settings)
    [chosen] = table.filter("chosen").to_dicts()
    assert set(table["layer"]) == {0, 1}
    assert chosen["loss"] == table["loss"].min() < table.filter(epoch=1)["loss"].min()
    assert chosen["norm"] == pytest.approx(vector.norm().item())
    assert chosen["cosine"] == pytest.approx((vector[chosen["layer"]] / vector.norm()).item(), abs=1e-6)
    [(_, after)] = log_probabilities(engine, [[5, 6, 7]], [3])
    torch.testing.assert_close(after, plain.logits(model, [5, 6, 7]).log_softmax(-1), atol=2e-4, rtol=1e-4)

    other = settings.model_copy(update={"unseen_pushbacks": ["Eh?"], "unseen_corrections": []})
    assert learn(trainer(model), EXAMPLES.filter(pl.col("split") != "test"), directions, other)[1].equal(vector)
