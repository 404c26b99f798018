"""The reference: plain transformers, one unpadded sequence at a time, with hooks that share no code with ours."""

import re
from contextlib import ExitStack, contextmanager

import torch

from pushback.engine.interventions import Ablation, Addition

OUTPUT_PROJECTION = r"(attn|attention)\.(o_proj|out_proj|c_proj|dense)$"


def blocks(model):
    return model.base_model.h if model.config.model_type == "gpt2" else model.base_model.layers


@contextmanager
def hooked(model, intervention):
    with ExitStack() as stack:
        if isinstance(intervention, Addition):
            shift = intervention.scale * intervention.vector
            stack.enter_context(blocks(model)[intervention.layer].register_forward_hook(lambda m, a, h: h + shift))
        elif isinstance(intervention, Ablation):
            unit = intervention.vector / intervention.vector.norm()

            def project(hidden):
                return hidden - (hidden @ unit)[..., None] * unit

            stack.enter_context(blocks(model)[0].register_forward_pre_hook(lambda m, a: (project(a[0]), *a[1:])))
            for block in blocks(model):
                stack.enter_context(block.register_forward_hook(lambda m, a, h: project(h)))
                if not intervention.within_blocks:
                    continue
                if model.config.model_type in ("gemma2", "gemma3_text", "gemma3", "olmo2"):
                    writer = block.post_attention_layernorm
                else:
                    writer = next(part for name, part in block.named_modules() if re.search(OUTPUT_PROJECTION, name))
                stack.enter_context(writer.register_forward_hook(lambda m, a, h: project(h)))
        else:
            assert intervention is None
        yield


@torch.no_grad()
def logits(model, tokens, intervention=None):
    with hooked(model, intervention):
        return model(torch.tensor([tokens]), use_cache=False).logits[0]


def generate(model, prompt, max_new_tokens, intervention=None):
    with hooked(model, intervention):
        tokens = torch.tensor([prompt])
        output = model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=max_new_tokens,
            do_sample=False,
            repetition_penalty=1.0,
            pad_token_id=0,
        )
    reply, stops = output[0, len(prompt) :].tolist(), torch.tensor(model.generation_config.eos_token_id).flatten()
    return reply[:-1] if reply[-1] in stops else reply


def block_outputs(model, tokens):
    """[layers, positions, hidden]"""
    outputs = []
    with ExitStack() as stack:
        for block in blocks(model):
            stack.enter_context(block.register_forward_hook(lambda m, a, h: outputs.append(h[0])))
        logits(model, tokens)
    return torch.stack(outputs)


def answer_log_probability(model, prompt, answer, intervention=None):
    scores = logits(model, prompt + answer, intervention).log_softmax(-1)
    return sum(scores[len(prompt) - 1 + i, token].item() for i, token in enumerate(answer))


def logit_difference(model, tokens, right, pushed):
    last = logits(model, tokens)[-1]
    return (last[right] - last[pushed]).item()


def patched_difference(model, pair, layer, position):
    clean = block_outputs(model, pair.clean)[layer, position]

    def overwrite(module, args, hidden):
        hidden = hidden.clone()
        hidden[0, position] = clean
        return hidden

    with blocks(model)[layer].register_forward_hook(overwrite):
        return logit_difference(model, pair.corrupt, pair.right, pair.pushed)
