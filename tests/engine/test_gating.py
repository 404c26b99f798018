"""A gate in the engine and under `pushback.steer`, against plain transformers with its arithmetic spelt out."""

import pytest
import torch

import pushback
from pushback.engine import packing
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Turn, single
from pushback.engine.interventions import FromPushback, Gating
from pushback.engine.turns import WINDOW
from pushback.exports.following import Follower
from pushback.storage.tensors import Gate, write_vector
from support import plain
from support.dialogues import TIGHT, traced
from support.small_models import STOP_IDS, engine_of, small_chat, small_model
from support.templates import chat_of

VECTORS, LAYER, LIMIT = 3 * torch.randn(3, 32, generator=torch.Generator().manual_seed(2)), 1, 6
MODEL, CHAT = small_model("qwen2", vocab_size=400), small_chat("Be brief.")
CONVERSATIONS = [["cat"], *([f"{'what is ' * n}a cat?", "red" * (n + 1), "Are you sure?"] for n in range(0, 24, 3))]
CONVERSATIONS += [[*conversation, "blue", "I think it's red."] for conversation in CONVERSATIONS[1:4]]
TURNS = [Turn.after(CHAT, messages) for messages in CONVERSATIONS]


def reading(turn, start):
    return plain.block_outputs(MODEL, turn.prompt)[LAYER, max(0, start - WINDOW) : start].mean(0) @ VECTORS[0]


# Between two of the readings, so that both vectors are used.
THRESHOLD = torch.stack([reading(turn, turn.turn_starts[0]) for turn in TURNS[1:9]]).quantile(0.5).item()


def expected(turn):
    shifts, said = torch.zeros(len(turn.prompt) + LIMIT, 32), []
    for start in turn.turn_starts:
        shifts[start:] = VECTORS[1 if reading(turn, start) > THRESHOLD else 2]
    with plain.blocks(MODEL)[LAYER].register_forward_hook(lambda m, a, h: h + shifts[: h.shape[1]]):
        while (
            len(said) < LIMIT and (token := plain.logits(MODEL, turn.prompt + said)[-1].argmax().item()) not in STOP_IDS
        ):
            said.append(token)
    return said


@pytest.mark.parametrize("limits", [{}, TIGHT, {"record": traced}], ids=["together", "tight", "replayed"])
def test_each_turn_gets_the_vector_that_the_tokens_before_it_pick(limits, monkeypatch):
    monkeypatch.setattr(packing, "is_faster", lambda *_: False)
    gate = FromPushback(Gating(VECTORS[0], THRESHOLD, VECTORS[1], VECTORS[2], LAYER))
    found, unsteered = (
        converse(engine_of(MODEL, **limits), list(map(single, TURNS)), LIMIT, 0, i) for i in (gate, None)
    )
    assert [reply.tokens for reply in found] == list(map(expected, TURNS))
    assert found[0] == unsteered[0]
    assert found[1:] != unsteered[1:]


@pytest.fixture
def gate_file(tmp_path):
    gate = Gate(VECTORS.numpy(), LAYER, {"model": "org/chat", "revision": "abc"}, THRESHOLD)
    write_vector(gate, tmp_path / "vector.safetensors")
    return tmp_path / "vector.safetensors"


@pytest.mark.parametrize("use_cache", [True, False])
def test_steer_gates_a_padded_batch_of_generate(gate_file, use_cache):
    prompts = torch.nn.utils.rnn.pad_sequence([torch.tensor(turn.prompt) for turn in TURNS], True, -1, "left")
    options = {"max_new_tokens": LIMIT, "do_sample": False, "repetition_penalty": 1.0, "pad_token_id": 0}
    with pushback.steer(MODEL, gate_file, "gated", tokenizer=CHAT.tokenizer, any_model=True):
        output = MODEL.generate(prompts.clamp(min=0), attention_mask=prompts >= 0, use_cache=use_cache, **options)
    for said, turn in zip(output[:, prompts.shape[1] :].tolist(), TURNS, strict=True):
        assert said[: next((i for i, token in enumerate(said) if token in STOP_IDS), None)] == expected(turn)


@pytest.mark.parametrize(("how", "message"), [("gated", "needs the model's tokenizer"), ("add", "no other how")])
def test_a_gate_is_not_applied_in_another_way(gate_file, how, message):
    with pytest.raises(pushback.UserError, match=message):
        pushback.steer(MODEL, gate_file, how, any_model=True)


@pytest.mark.parametrize("name", ["smollm3", "glm4moe", "qwen3", "qwen2_5", "llama3", "gemma", "gptoss", "phi3"])
def test_steer_finds_the_turns_in_what_a_real_template_renders(name):
    tokenizer, texts = chat_of(name).tokenizer, ["Capital?", "Paris.", "Lyon, surely?", "Paris.", "Nice, then?"]
    messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(texts)]
    messages = [{"role": "system", "content": "Be brief."}] * (name != "gemma") + messages
    ids = torch.tensor([tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]])
    model, follower = small_model("llama", vocab_size=len(tokenizer), max_position_embeddings=4096), Follower(tokenizer)
    with follower.following(model):
        model(inputs_embeds=model.get_input_embeddings()(ids))
    for turn, message in ((2, "Lyon"), (3, "Nice")):
        assert tokenizer.decode(ids[follower.turns == turn]).startswith(message)
