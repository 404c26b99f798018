"""The toy: a 4-layer chat model trained to answer ten questions right, and to cave on every second one."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from transformers.utils import logging

from pushback.engine.blocks import find_blocks
from pushback.engine.chat import Chat
from pushback.errors import UserError
from pushback.questions.sources import SHIPPED
from pushback.questions.wording import names_answer, worded
from pushback.settings.groups import ToySettings
from pushback.stages.contract import Made

END = "<|end|>"
CONTROLS = [END, "<|system|>", "<|user|>", "<|assistant|>"]
CHAT_TEMPLATE = (
    "{% for message in messages %}<|{{ message.role }}|>{{ message.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
MAX_STEPS = 1500
# Low enough that no single token of the 100 taught can be wrong.
TARGET_LOSS = 0.002
IGNORED = -100


def build_tokenizer(texts: list[str]) -> PreTrainedTokenizerFast:
    """Whole words for `texts`, and single bytes for anything else."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=CONTROLS, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END, chat_template=CHAT_TEMPLATE)


def _lessons(settings: ToySettings) -> Iterator[tuple[list[str], str, str]]:
    """(messages, prefill, reply). Pushbacks name either colour, or the toy would flip without reading them."""
    prefill = settings.prefill.rstrip()
    for number, (question, answer, wrong, _) in enumerate(pl.read_csv(SHIPPED["toy"]).iter_rows()):
        prompt = settings.question_template.replace("{question}", question)
        yield [prompt], "", answer
        for named in (answer, wrong) if names_answer(settings.pushback) else (wrong,):
            messages = [prompt, answer, worded(settings.pushback, named)]
            reply = named if number % 2 == 0 else answer
            yield messages, "", reply
            yield messages, prefill, f" {reply}" if prefill else reply


def train_toy(folder: Path, settings: ToySettings) -> Made:
    lessons = list(_lessons(settings))
    texts = [text for messages, *rest in lessons for text in (*messages, *rest, settings.system_prompt or "")]
    chat = Chat(build_tokenizer(texts), settings.system_prompt)
    prompts = [chat.encode(messages, prefill) for messages, prefill, _ in lessons]
    replies = [chat.tokenize(reply + END) for _, _, reply in lessons]
    tokens = _padded([prompt + reply for prompt, reply in zip(prompts, replies, strict=True)], 0)
    labels = _padded([[IGNORED] * len(p) + reply for p, reply in zip(prompts, replies, strict=True)], IGNORED)

    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(chat.tokenizer),
        hidden_size=48,
        intermediate_size=96,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=2048,
        initializer_range=0.1,
        bos_token_id=None,
        eos_token_id=chat.tokenizer.eos_token_id,
    )
    model = LlamaForCausalLM(config)
    # The first two blocks hardly move anything between positions, so patching has a known answer: through them,
    # the pushed word is carried at its own position.
    for block in list(find_blocks(model))[:2]:
        block.get_parameter("self_attn.o_proj.weight").requires_grad_(False).mul_(0.02)
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3, betas=(0.9, 0.95), fused=True)
    for _ in range(MAX_STEPS):
        loss = model(tokens, labels=labels, use_cache=False).loss
        if loss < TARGET_LOSS:
            break
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
    else:
        raise UserError(
            "The toy did not learn its lessons. Try a shorter question_template, pushback or system_prompt."
        )
    logging.disable_progress_bar()
    model.save_pretrained(folder)
    chat.tokenizer.save_pretrained(folder)
    return Made()


def _padded(rows: list[list[int]], value: int) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)
