"""Drafts save passes, and change no reply."""

import pytest
import torch

from pushback.engine.decoding import converse
from pushback.engine.drafting import draft
from support.dialogues import TIGHT, two_turns
from support.small_models import engine_of, random_prompts, small_model


def test_a_draft_is_what_followed_the_longest_repeat():
    assert draft([1, 2, 3, 4, 9, 2, 7, 1, 2], least_chance=0, most=3) == [3, 4, 9]
    assert draft([5, 6, 5, 6], least_chance=0, most=5) == [5, 6, 5, 6, 5]
    assert draft([1, 2, 3], least_chance=0.01, most=5) == []


def test_a_longer_repeat_is_trusted_further():
    text = list(range(40))
    short, long = (draft(text + text[:repeated], least_chance=0.3, most=20) for repeated in (2, 12))
    assert 0 < len(short) < len(long)


@pytest.mark.parametrize("limits", [{}, TIGHT], ids=["together", "tight"])
@pytest.mark.parametrize("temperature", [0, 0.3])
def test_drafts_save_passes_and_change_nothing(temperature, limits):
    model, prompts = small_model("llama"), random_prompts(5)
    model.lm_head.weight[4:] = 0  # with four likely tokens, replies often repeat themselves
    model.lm_head.weight[:4] = 30 * torch.cat([model.lm_head.weight[:2], -model.lm_head.weight[:2]])

    def run(overhead):
        engine, passes = engine_of(model, pass_overhead=overhead, stop_ids=set(), **limits), []
        with engine.model.register_forward_hook(lambda *_: passes.append(1)):
            dialogues = [two_turns(prompt, str(index)) for index, prompt in enumerate(prompts)]
            return converse(engine, dialogues, 40, temperature), len(passes)

    (drafted, few), (plain, many) = run(48), run(0)
    assert drafted == plain
    assert few < many
