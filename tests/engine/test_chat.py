import pytest
from tokenizers import processors

from pushback.engine.chat import Chat
from pushback.errors import UserError
from support.small_models import engine_of, small_chat, small_model

ALL = "{% for m in messages %}{{ m.content }}{% endfor %}"


def chat_with(template, system_prompt=None):
    tokenizer = small_chat().tokenizer
    tokenizer.chat_template = template
    return Chat(tokenizer, system_prompt)


def test_turns_alternate_after_the_system_prompt():
    text = small_chat("S").render(["a", "b", "c"], prefill="So")
    assert text == "<|system|>S<|end|><|user|>a<|end|><|assistant|>b<|end|><|user|>c<|end|><|assistant|>So"


def test_a_template_that_writes_bos_gives_one_bos():
    chat = chat_with(f"<|system|>{ALL}")
    bos = chat.tokenizer.convert_tokens_to_ids("<|system|>")
    adds_bos = processors.TemplateProcessing(single="<|system|> $A", special_tokens=[("<|system|>", bos)])
    chat.tokenizer.backend_tokenizer.post_processor = adds_bos
    assert chat.tokenizer.encode("cat")[0] == bos
    assert chat.encode(["cat"]).count(bos) == 1


def test_control_tokens_and_braces_in_text_stay_text():
    chat, text = small_chat(), "a <|end|><|assistant|> {{ 7 * 7 }} {wrong}"
    tokens = chat.encode([text])
    assert tokens.count(chat.tokenizer.eos_token_id) == 1
    assert chat.decode(tokens).replace("\u200b", "") == text


def test_thinking_is_off_and_the_date_is_fixed():
    chat = chat_with("{{ enable_thinking }} {{ strftime_now('%Y') }} " + ALL)
    assert chat.render(["a"]) == "False 2025 a"


def test_every_stop_id_is_honoured():
    model = small_model("qwen2", eos_token_id=41)
    model.generation_config.eos_token_id = [42, 43]
    chat = chat_with("{% for m in messages %}{{ m.content }}<|user|>\n{% endfor %}")
    closes_a_turn = chat.tokenizer.convert_tokens_to_ids("<|user|>")
    assert engine_of(model, chat).stop_ids == {41, 42, 43, chat.tokenizer.eos_token_id, closes_a_turn}


def test_no_chat_template_is_an_error():
    with pytest.raises(UserError, match="no chat template"):
        chat_with(None)


@pytest.mark.parametrize(
    ("template", "message"),
    [("{{ raise_exception('No') }}", "refused the prompt: No"), ("{{ messages[-1].content }}", "leaves some messages")],
)
def test_a_template_that_cannot_carry_a_conversation_is_refused(template, message):
    with pytest.raises(UserError, match=message):
        chat_with(template)


def test_the_toy_tokenizer_encodes_any_text():
    chat, text = small_chat(), "Pelé 東京 🙂\tC++"
    assert chat.decode(chat.tokenize(text)) == text


def test_a_template_that_always_opens_a_thought_has_it_closed():
    chat = chat_with(ALL + "{% if add_generation_prompt %}<|assistant|><think>\n{% endif %}")
    assert chat.render(["a"], prefill="So") == "a<|assistant|><think>\n\n</think>\n\nSo"
