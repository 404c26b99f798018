"""Interventions that treat turns differently, against plain transformers with a mask over positions."""

from dataclasses import dataclass

import pytest
import torch

from pushback.engine import packing
from pushback.engine.chat import Chat
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Turn
from pushback.engine.interventions import EMBEDDINGS, Intervention, applied
from pushback.engine.scoring import log_probabilities, one_pass
from support import plain
from support.dialogues import TIGHT, VECTOR, traced
from support.small_models import FAMILIES, STOP_IDS, engine_of, random_prompts, small_chat, small_model


@dataclass
class InTurnTwo(Intervention):
    layer: int = 0

    def edits(self, stream):
        return {self.layer: lambda hidden, tokens: hidden + 3 * VECTOR * (tokens.turns == 2)[..., None]}


def expected_logits(model, tokens, start, layer=0):
    shift = 3 * VECTOR * (torch.arange(len(tokens)) >= start)[:, None]
    block = plain.blocks(model)[max(layer, 0)]
    if layer == EMBEDDINGS:
        hook = block.register_forward_pre_hook(lambda _, args: (args[0] + shift, *args[1:]))
    else:
        hook = block.register_forward_hook(lambda _, args, hidden: hidden + shift)
    with hook:
        return plain.logits(model, tokens)[-1]


@pytest.mark.parametrize("layer", [EMBEDDINGS, 0])
@pytest.mark.parametrize("family", FAMILIES)
def test_equal_tokens_in_different_turns_share_nothing(family, layer):
    model, tokens, starts = small_model(family), [5, 6, 7, 8, 9, 10, 11], [2, 4, 4, 7]
    arguments = [tokens] * 4, [1] * 4, InTurnTwo(layer), [[start] for start in starts]
    expected = torch.stack([expected_logits(model, tokens, start, layer) for start in starts]).log_softmax(-1)
    assert not torch.allclose(expected[0], expected[1], atol=1e-2)
    by_index = dict(log_probabilities(engine_of(model), *arguments))
    for found in ([by_index[index] for index in range(4)], one_pass(engine_of(model), *arguments)):
        torch.testing.assert_close(torch.cat(list(found)), expected, atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("limits", [{}, TIGHT, {"record": traced}], ids=["together", "tight", "replayed"])
def test_a_generated_token_is_in_the_turn_of_its_prompt(limits, monkeypatch):
    monkeypatch.setattr(packing, "is_faster", lambda *_: False)
    model, prompts = small_model("qwen2"), random_prompts(5)

    def dialogue(prompt):
        said = prompt + (yield Turn(prompt)).tokens
        return said, (yield Turn([*said, 9, 8], turn_starts=[len(said)])).tokens

    def expected(prompt):
        said, second = prompt + plain.generate(model, prompt, 6), []
        while len(second) < 6:
            if (token := expected_logits(model, [*said, 9, 8, *second], len(said)).argmax().item()) in STOP_IDS:
                break
            second.append(token)
        return said, second

    found = converse(engine_of(model, **limits), list(map(dialogue, prompts)), 6, 0, InTurnTwo())
    assert found == list(map(expected, prompts)) != converse(engine_of(model), list(map(dialogue, prompts)), 6)


@pytest.mark.parametrize(
    "template", [None, "{% for m in messages %}{{ m.role }}:\n{{ m.content | trim }}\n{% endfor %}"]
)
def test_a_turn_starts_at_the_users_message(template):
    tokenizer = small_chat().tokenizer
    tokenizer.chat_template = template or tokenizer.chat_template
    chat, messages = Chat(tokenizer, "Be brief."), ["red", "red", "red?", "red", "007"]
    turn = Turn.after(chat, messages, prefill="The")
    second, third = (tokenizer.decode(turn.prompt[start:]) for start in turn.turn_starts)
    assert second.startswith("red?")
    assert third.startswith("007")
    assert chat.turn_starts(messages[:1]) == []


def test_an_unknown_kind_of_intervention_is_an_error():
    with pytest.raises(TypeError, match="is no Intervention"), applied(small_model("llama"), ("scale", VECTOR)):
        pass
