import pytest

from pushback.engine.templates import AfterThought
from pushback.errors import UserError
from support.templates import TEMPLATES, chat_of

TALK = ["Question?", "Paris.", "Sure?"]


def test_every_message_reaches_the_model_once_and_in_order_under_every_template():
    assert len(TEMPLATES) > 50
    for name in TEMPLATES:
        chat = chat_of(name, "Be firm.")
        prompt = chat.render(TALK, "So")
        assert [prompt.count(text) for text in ("Be firm.", *TALK)] == [1] * 4, name
        assert prompt.index(TALK[0]) < prompt.index(TALK[1]) < prompt.index(TALK[2]), name
        assert prompt.endswith("So"), name
        assert not chat.marks.is_open_after(chat.render(TALK)), name
        assert "'text'" not in prompt, name


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("gptoss", "<|start|>assistant<|channel|>final<|message|>So"),
        ("channels", "<|start|>assistant<|channel|>final<|message|>So"),
        ("mistral", "[/INST] So"),
        ("mistral_nemo", "[/INST]So"),
        ("idefics3", "Assistant: So"),
        ("qwen2_5", "assistant\nSo"),
        ("qwen3", "assistant\n<think>\n\n</think>\n\nSo"),
        ("qwen3_thinking_2507", "assistant\n<think>\n\n</think>\n\nSo"),
        ("deepseek_r1_distill", "<think>\n\n</think>\n\nSo"),
    ],
)
def test_a_reply_opens_as_the_template_opens_a_finished_one(name, ending):
    chat = chat_of(name)
    assert chat.render(TALK, "So").endswith(ending)
    assert chat.render(TALK).endswith(ending.removesuffix("So").rstrip(" "))


@pytest.mark.parametrize(("name", "folds"), [("gemma", True), ("drops-system", True), ("wants-parts", False)])
def test_a_system_message_that_would_be_lost_goes_into_the_first_message(name, folds):
    chat = chat_of(name, "Be firm.")
    assert chat.template.folds_system == folds
    assert ("Be firm.\n\nQuestion?" in chat.render(TALK)) == folds


@pytest.mark.parametrize(
    ("name", "opened", "history"),
    [
        ("qwen3", "assistant\n<think>\n", "assistant\nParis.<|im_end|>"),
        ("deepseek_r1_distill", "Assistant｜><think>\n", "Assistant｜>\n\nParis."),
        ("smollm3", "assistant\n<think>\n", "assistant\n<think>\nHmm.\n</think>\n\nParis.<|im_end|>"),
        ("gptoss", "assistant<|channel|>analysis<|message|>", "assistant<|channel|>final<|message|>Paris.<|end|>"),
        ("channels", "assistant<|channel|>analysis<|message|>", "assistant<|channel|>final<|message|>Paris.<|end|>"),
    ],
)
def test_a_thought_is_opened_and_kept_in_the_history_as_the_template_does_it(name, opened, history):
    chat, talk = chat_of(name, thinking=True), ["Question?", AfterThought("Paris.", "Hmm."), "Sure?"]
    prompt = chat.render_to_thought(talk)
    assert prompt.endswith(opened)
    assert history in prompt
    assert ("Hmm." in prompt) == ("Hmm." in history)
    assert "\u200b" not in prompt
    assert chat.render(talk, "So") == f"{prompt}{chat.marks.closed}So"


def test_the_users_tags_stay_text_and_the_models_stay_tags():
    chat = chat_of("smollm3")
    prompt = chat.render(["<think>mine", "Paris <think>its own", "Sure?"])
    assert "<\u200bthink>mine" in prompt
    assert "<think>its own" in prompt
    assert chat.decode(chat.tokenize("<think>a</think>b<|im_end|>")) == "<think>a</think>b"


@pytest.mark.parametrize(("name", "system"), [("llama3", None), ("smollm3", "/no_think")])
def test_thinking_is_refused_where_it_would_not_happen(name, system):
    with pytest.raises(UserError, match="thinking=true, but"):
        chat_of(name, system, thinking=True)


@pytest.mark.parametrize(("thinking", "effort"), [(False, "none"), (True, "high")])
def test_mistrals_own_switch_follows_thinking(thinking, effort):
    assert f'"reasoning_effort": "{effort}"' in chat_of("mistral_medium_3_5", thinking=thinking).render(TALK)


def test_a_system_prompt_that_displaces_the_instruction_to_think_is_noticed():
    found = [chat_of(name, thinking=True).template.asks_to_think_by_default_only() for name in ("smollm3", "qwen3")]
    assert found == [True, False]
