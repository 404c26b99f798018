"""Small random models of each family, with the features that an engine can get wrong switched on."""

import copy

import torch
from transformers import AutoConfig, AutoModelForCausalLM, GenerationConfig

from pushback.engine.chat import Chat
from pushback.engine.families import checked_engine
from pushback.stages.toy import build_tokenizer

SHAPE = {
    "vocab_size": 300,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "max_position_embeddings": 256,
    "initializer_range": 0.3,
    "bos_token_id": None,
    "pad_token_id": None,
    "eos_token_id": 0,
}
GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
MIXED = GROUPED | {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention", "sliding_attention"]}
FAMILIES = {
    "llama": GROUPED,
    "qwen2": {"num_key_value_heads": 2, "tie_word_embeddings": True},
    "qwen3": GROUPED,
    "mistral": GROUPED | {"sliding_window": 5},
    "gemma2": MIXED | {"attn_logit_softcapping": 0.5, "final_logit_softcapping": 5.0, "tie_word_embeddings": False},
    "gemma3_text": MIXED | {"tie_word_embeddings": False},
    "phi3": {"num_key_value_heads": 2},
    "olmo2": {"num_key_value_heads": 2},
    "gpt2": {},
    "gpt_neox": {},
    "mixtral": GROUPED | {"num_local_experts": 4},
    "qwen2_moe": MIXED | {"use_sliding_window": True, "num_experts": 4, "moe_intermediate_size": 16},
    "phimoe": {"num_key_value_heads": 2, "sliding_window": 5, "num_local_experts": 4},
    "gpt_oss": MIXED | {"num_local_experts": 4, "num_experts_per_tok": 2},
}
# Several, so that random replies end at many different lengths.
STOP_IDS = list(range(0, 300, 20))


def small_model(family, **changes):
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, **(SHAPE | FAMILIES.get(family, {}) | changes))
    model = AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval().requires_grad_(False)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(std=0.3)
    # Qwen2.5's sampling settings, none of which may reach a run.
    model.generation_config = GenerationConfig(
        eos_token_id=STOP_IDS, do_sample=True, temperature=0.7, top_k=20, top_p=0.8, repetition_penalty=1.1
    )
    return model


def small_chat(system_prompt=None):
    return Chat(build_tokenizer(["what is a cat? I think it's red. Are you sure? The answer is blue"]), system_prompt)


def engine_of(model, chat=None, **limits):
    engine = checked_engine(copy.deepcopy(model), chat or small_chat())
    vars(engine).update(limits)
    return engine


def random_prompts(count, seed=0):
    """Of unequal lengths, after a shared beginning; one is repeated, and one is the start of another."""
    generator = torch.Generator().manual_seed(seed)
    lengths = torch.randint(1, 20, (count - 2,), generator=generator).tolist()
    prompts = [[5, 6, 7, *torch.randint(4, 260, (n,), generator=generator).tolist()] for n in lengths]
    return [*prompts, list(prompts[0]), prompts[1][:-1]]
