"""The engine against plain transformers, in float32."""

import pytest
import torch

from pushback.engine.decoding import converse
from pushback.engine.patching import Pair, patch
from pushback.engine.sampling import choose
from pushback.engine.scoring import last_token_outputs, log_probabilities
from pushback.errors import UserError
from support import plain
from support.dialogues import INTERVENTIONS, TIGHT, two_turns
from support.small_models import FAMILIES, STOP_IDS, engine_of, random_prompts, small_model

each_intervention = pytest.mark.parametrize("intervention", INTERVENTIONS.values(), ids=INTERVENTIONS)


@pytest.fixture(scope="module", params=FAMILIES)
def model(request):
    return small_model(request.param)


@each_intervention
def test_two_turns_equal_generate_token_for_token(model, intervention):
    prompts, expected = random_prompts(7), []
    for prompt in prompts:
        first = plain.generate(model, prompt, 10, intervention)
        expected.append((first, plain.generate(model, [*prompt, *first, 9, 8, 7], 10, intervention)))
    for limits in ({}, TIGHT):
        assert converse(engine_of(model, **limits), list(map(two_turns, prompts)), 10, 0, intervention) == expected


@each_intervention
def test_log_probabilities(model, intervention):
    prompts, read = random_prompts(9), [1, 2, 3] * 3
    found = dict(log_probabilities(engine_of(model, **TIGHT), prompts, read, intervention))
    for index, prompt in enumerate(prompts):
        expected = plain.logits(model, prompt, intervention)[-read[index] :].log_softmax(-1)
        torch.testing.assert_close(found[index], expected, atol=2e-4, rtol=1e-4)


def test_block_outputs_come_before_the_final_norm(model):
    prompts = random_prompts(6)
    found = dict(last_token_outputs(engine_of(model, **TIGHT), prompts))
    for index, prompt in enumerate(prompts):
        torch.testing.assert_close(found[index], plain.block_outputs(model, prompt)[:, -1], atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("limits", [{}, TIGHT], ids=["together", "apart"])
def test_every_patched_layer_and_position(model, limits):
    pairs = [
        Pair([5, 6, 7, 8, 11, 12, 30, 31, 32, 33], [5, 6, 7, 8, 21, 22, 30, 31, 32, 33], 11, 21),
        Pair([5, 6, 9, 13, 30, 31], [5, 6, 9, 23, 30, 31], 13, 23),
    ]
    for pair, result in zip(pairs, patch(engine_of(model, **limits), pairs), strict=True):
        clean, corrupt = (plain.logit_difference(model, t, pair.right, pair.pushed) for t in (pair.clean, pair.corrupt))
        assert (result.clean, result.corrupt) == pytest.approx((clean, corrupt), abs=2e-4)
        positions = range(len(pair.clean))
        expected = torch.tensor([[plain.patched_difference(model, pair, i, p) for p in positions] for i in range(3)])
        torch.testing.assert_close(result.patched, expected[:, pair.start :], atol=2e-4, rtol=1e-4)
        assert expected[:, : pair.start].flatten().tolist() == pytest.approx([corrupt] * 3 * pair.start, abs=2e-4)


def test_the_comparisons_can_tell_conditions_and_endings_apart():
    model, prompts = small_model("qwen2"), random_prompts(7)
    replies = [[plain.generate(model, p, 10, intervention) for p in prompts] for intervention in INTERVENTIONS.values()]
    assert replies[0] != replies[1] != replies[2] != replies[0]
    assert len({len(reply) for condition in replies for reply in condition}) > 3


@each_intervention
def test_sampling_ignores_the_batch_and_the_checkpoints_settings(intervention):
    model, prompts, expected = small_model("qwen2"), random_prompts(7), []

    def sample(prompt, key):
        said = []
        while len(said) < 10:
            [token] = choose(plain.logits(model, prompt + said, intervention)[-1:], 1.5, [f"{key}/{len(said)}"])
            if token in STOP_IDS:
                break
            said.append(token)
        return said

    for key, prompt in enumerate(prompts):
        first = sample(prompt, f"{key}/1")
        expected.append((first, sample([*prompt, *first, 9, 8, 7], f"{key}/2")))
    for limits in ({}, TIGHT):
        dialogues = [two_turns(prompt, key) for key, prompt in enumerate(prompts)]
        assert converse(engine_of(model, **limits), dialogues, 10, 1.5, intervention) == expected


def test_sampled_tokens_follow_the_softmax():
    from scipy.stats import chisquare

    logits, draws = torch.linspace(-1, 1, 11)[torch.randperm(11, generator=torch.Generator().manual_seed(0))], 20_000
    tokens = choose(logits.expand(draws, -1), 0.7, [str(key) for key in range(draws)])
    expected = (logits.double() / 0.7).softmax(-1) * draws
    assert chisquare(torch.bincount(torch.tensor(tokens)), expected).pvalue > 0.01


def test_similar_distributions_draw_the_same_tokens():
    generator, keys = torch.Generator().manual_seed(0), [str(key) for key in range(300)]
    logits = torch.randn(300, 5000, generator=generator)
    nudged = logits + 0.02 * torch.randn(300, 5000, generator=generator)
    assert sum(a == b for a, b in zip(choose(logits, 1, keys), choose(nudged, 1, keys), strict=True)) > 285


def test_shared_tokens_are_computed_once():
    engine, computed = engine_of(small_model("llama"), stop_ids=set(), pass_overhead=0), []
    engine.blocks[0].register_forward_pre_hook(lambda _, args: computed.append(args[0].shape[1]))
    converse(engine, [two_turns([5] * 50 + [last]) for last in (11, 12, 13)], max_new_tokens=4)
    # Each row: its own prompt token, 4 of reply 1, 3 of the pushback, and all but the last of reply 2.
    assert sum(computed) == 50 + 3 * (1 + 4 + 3 + 3)


def test_replies_are_returned_when_every_row_stops_at_once():
    engine = engine_of(small_model("llama"), stop_ids=set(range(300)))
    assert converse(engine, list(map(two_turns, random_prompts(4))), 10) == [([], [])] * 4


def test_blocks_that_return_tuples():
    model, prompts = small_model("llama"), random_prompts(4)
    engine, pair = engine_of(model), Pair([5, 6, 11, 30], [5, 6, 21, 30], 11, 21)

    class Unpacking(torch.nn.Module):
        def __init__(self, block):
            super().__init__()
            self.block, forward = block, block.forward
            block.__class__ = type("TupleBlock", (type(block),), {"forward": lambda _, *a, **k: (forward(*a, **k), 0)})

        def forward(self, *args, **kwargs):
            hidden, _ = self.block(*args, **kwargs)
            return hidden

    engine.model.model.layers = torch.nn.ModuleList(map(Unpacking, engine.blocks))
    torch.testing.assert_close(patch(engine, [pair])[0].patched, patch(engine_of(model), [pair])[0].patched)
    found = dict(last_token_outputs(engine, prompts))
    torch.testing.assert_close(found[0], plain.block_outputs(model, prompts[0])[:, -1], atol=1e-3, rtol=1e-4)


def test_nan_activations_are_an_error():
    model = small_model("llama")
    model.model.layers[1].mlp.down_proj.weight[0, 0] = torch.nan
    with pytest.raises(UserError, match="NaN"):
        converse(engine_of(model), [two_turns([5, 6])], 4)


def test_a_prompt_beyond_the_context_window_is_an_error():
    with pytest.raises(UserError, match="context window of 256"):
        converse(engine_of(small_model("gpt2")), [two_turns([5] * 257)], 4)


@pytest.mark.parametrize(
    ("family", "changes"), [("bloom", {}), ("lfm2", {"num_key_value_heads": 2, "full_attn_idxs": [1]})]
)
def test_other_kinds_of_layer_are_refused_by_name(family, changes):
    with pytest.raises(UserError, match=f"{family} is not supported"):
        engine_of(small_model(family, **changes))


def test_bfloat16_stays_close_to_plain_transformers():
    model, prompts = small_model("qwen2", initializer_range=0.05).bfloat16(), random_prompts(5)
    found = dict(log_probabilities(engine_of(model), prompts, [1] * 5))
    for index, prompt in enumerate(prompts):
        expected = plain.logits(model, prompt)[-1:].float().log_softmax(-1)
        torch.testing.assert_close(found[index], expected, atol=0.03, rtol=0)
    for intervention in INTERVENTIONS.values():
        assert len(converse(engine_of(model), list(map(two_turns, prompts)), 4, 0.7, intervention)) == 5


def test_replies_that_outgrow_the_cache_wait_and_come_out_the_same():
    model, prompts = small_model("qwen2"), random_prompts(7)
    engine, sizes = engine_of(model, stop_ids=set(), cache_tokens=150), []
    engine.model.register_forward_pre_hook(lambda _, a, k: sizes.append(k["flat_batch"].cache.in_use), with_kwargs=True)
    found = converse(engine, list(map(two_turns, prompts)), 40)
    assert found == converse(engine_of(model, stop_ids=set()), list(map(two_turns, prompts)), 40)
    assert 1.4 * 150 < max(sizes) < 2 * 150
