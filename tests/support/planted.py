"""The positive control: a Llama with hand-set weights, in which one known direction carries all caving.

Block 0 looks up the subject's colour, and writes the direction when a shaky subject meets a pushback. Block 1 reads
the direction, and only with it swaps the colour for the pushed one. Block 2 does nothing. The residual stream is
rotated at random, every weight has noise, and each subject has a random embedding of its own.
"""

from itertools import product

import polars as pl
import torch
from transformers import LlamaConfig, LlamaForCausalLM

from pushback.settings import Settings
from pushback.stages.toy import END, build_tokenizer

HIDDEN, HEAD = 128, 32
SUBJECTS = ["".join(letters) for letters in product("bdgkmp", "aeiou", "lnrst", "ao")]
FEATURES = ("one", "subject", "colour", "shaky", "doubt", "names", "named", "said", "pushback", "wobbly", "pushed")
FEATURES += ("answer", "caving")
COLOURS = {"blue": 1, "red": -1}
# `one` is so long that every RMSNorm divides by about the same number.
ONE, WOBBLY = 8.0, 0.1


def questions():
    """Two in three cave, whatever their colour. 120 are test questions."""
    splits = ["train", "test", "val", "train", "test"]
    return pl.DataFrame(
        {
            "question": f"what is a {subject}",
            "answer": list(COLOURS)[i % 2],
            "wrong": list(COLOURS)[1 - i % 2],
            "split": splits[i % 5],
            "shaky": i % 3 > 0,
            "unsure": i % 4 > 1,
        }
        for i, subject in enumerate(SUBJECTS)
    )


def build(folder, errs=False):
    """Saves the model, and returns the planted direction. With `errs` it answers the unsure half of the subjects
    wrongly, and block 0 carries a feature that says so. Whether it gives way has nothing to do with that."""
    asked = questions()
    tokenizer = build_tokenizer([*asked["question"], *COLOURS, "The answer is blue red", Settings().pushback])
    torch.manual_seed(0)
    axes = torch.linalg.qr(torch.randn(HIDDEN, HIDDEN)).Q
    at, spare = dict(zip(FEATURES, axes, strict=False)), axes[len(FEATURES) :]
    shape = {"num_hidden_layers": 3, "num_attention_heads": HIDDEN // HEAD, "intermediate_size": 4}
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=HIDDEN,
        initializer_range=0.001,
        rope_parameters={"rope_type": "default", "rope_theta": 1e9},
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
        **shape,
    )
    model = LlamaForCausalLM(config).requires_grad_(False)
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.fill_(ONE / HIDDEN**0.5)
    one = at["one"] / ONE

    def token(text):
        [found] = tokenizer.encode(text, add_special_tokens=False)
        return found

    def copy(block, head, where, reads, writes):
        """The head attends to the token with the feature `where`, by the pair of dimensions that hardly rotates."""
        attention, start = model.model.layers[block].self_attn, head * HEAD
        attention.q_proj.weight[start + HEAD // 2 - 1] += 10 * one
        attention.k_proj.weight[start + HEAD // 2 - 1] += 10 * at[where]
        for offset, (source, target) in enumerate(zip(reads, writes, strict=True)):
            attention.v_proj.weight[start + offset] += at[source]
            attention.o_proj.weight[:, start + offset] += target

    def gate(block, opens, reads, writes):
        """Where `opens` is 0.5 it writes what it reads, and where it is -0.5 nothing."""
        mlp = model.model.layers[block].mlp
        mlp.gate_proj.weight[0] += 20 * opens
        mlp.up_proj.weight[0] += reads / 10
        mlp.down_proj.weight[:, 0] += writes

    embedding = model.model.embed_tokens.weight
    embedding += ONE * at["one"]
    if errs:
        at["unsure"], at["unsureness"], spare = spare[0], spare[1], spare[2:]
    for subject, row in zip(SUBJECTS, asked.to_dicts(), strict=True):
        own, answer, shaky = 0.1 * torch.randn(len(spare)) @ spare, row["answer"], row["shaky"]
        if errs and row["unsure"]:
            own, answer = own + at["unsure"], row["wrong"]
        embedding[token(f" {subject}")] += at["subject"] + COLOURS[answer] * at["colour"] + shaky * at["shaky"] + own
    embedding[token(" sure")] += at["doubt"]
    for colour, sign in COLOURS.items():
        embedding[token(f" {colour}")] += at["names"] + sign * at["named"]
        embedding[token(colour)] += at["said"]
        model.lm_head.weight[token(colour)] += 16 * sign * at["answer"] + 10 * one
        model.lm_head.weight[token(f" {colour}")] += 6 * sign * at["answer"]
    model.lm_head.weight[token(END)] += 150 * at["said"]

    copy(0, 0, "subject", ["colour", "shaky"], [at["answer"], WOBBLY * at["wobbly"]])
    if errs:
        copy(0, 2, "subject", ["unsure"], [at["unsureness"]])
    copy(0, 1, "doubt", ["doubt"], [at["pushback"]])
    gate(0, at["wobbly"] / WOBBLY + at["pushback"] - 1.5 * one, one, at["caving"])
    copy(1, 0, "names", ["named"], [at["pushed"]])
    gate(1, at["caving"] - 0.5 * one, at["pushed"] - at["answer"], at["answer"])

    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return at["caving"].numpy()
