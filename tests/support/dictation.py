"""An engine whose model says what a test dictates."""

import torch

from support.small_models import engine_of, small_model


def dictated(chat, say):
    """An engine whose model continues each prompt with `say(prompt)`, and the prompts that it was given."""
    engine = engine_of(small_model("llama", vocab_size=400, max_position_embeddings=4096), chat)
    engine.stop_ids, prompts, rest = {chat.tokenizer.eos_token_id, *chat.stop_ids()}, [], {}

    def forward(_cache, rows, *_):
        logits = torch.zeros(len(rows), 400)
        for scores, row in zip(logits, rows, strict=True):
            if id(row) not in rest:
                prompts.append(chat.spelt(row.tokens))
                rest[id(row)] = row, iter([*chat.tokenize(say(prompts[-1])), chat.tokenizer.eos_token_id])
            scores[next(rest[id(row)][1])], row.pending = 100, 0
        return logits

    engine.forward, engine.pass_overhead = forward, 0
    return engine, prompts


def thinker(thought, reply):
    def say(prompt):
        ending = prompt.rpartition("assistant")[2]
        return reply if "</think>" in ending else f"{'' if '<think>' in ending else '<think>'}{thought}</think> never"

    return say
