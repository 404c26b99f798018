"""The memory that one step of `learned` needs on an 8B model, counted on the meta device, which computes nothing."""

import torch
from transformers import AutoModelForCausalLM, LlamaConfig

from pushback.engine import attention
from pushback.engine.cache import Cache
from pushback.engine.interventions import Addition, applied
from pushback.stages.lessons import KEPT_TOKENS
from pushback.stages.training import LESSONS_PER_STEP

LLAMA_3_8B = {"hidden_size": 4096, "intermediate_size": 14336, "num_key_value_heads": 8, "vocab_size": 128256}
REPLY, PUSHBACK, GIB = 48, 30, 2**30


def kept_bytes(model: torch.nn.Module, layer: int, prompt: int) -> int:
    """All that autograd saves for the backward pass, besides the weights."""
    cache, rows, places, end = Cache(0), [], [], 0
    for lesson in range(LESSONS_PER_STEP):
        for length, read in ((prompt + KEPT_TOKENS, KEPT_TOKENS), (prompt + REPLY + PUSHBACK + REPLY, REPLY)):
            rows.append(cache.claim([lesson] * length, fresh=read))
            end += rows[-1].pending
            places += range(end - read, end)
    batch, saved = attention.batch_of(cache, rows, torch.device("meta"), 262144), {}
    weights = {weight.untyped_storage()._cdata for weight in model.parameters()}

    def keep(tensor: torch.Tensor) -> torch.Tensor:
        saved[tensor.untyped_storage()._cdata] = tensor.untyped_storage()
        return tensor

    vector = torch.zeros(LLAMA_3_8B["hidden_size"], device="meta", requires_grad=True)
    with (
        applied(model, Addition(vector, layer)),
        torch.autograd.graph.saved_tensors_hooks(keep, lambda t: t),
    ):
        inputs = {"input_ids": batch.tokens[None], "position_ids": batch.positions[None], "flat_batch": batch}
        output = model(**inputs, logits_to_keep=torch.tensor(places, device="meta"), use_cache=False)
        output.logits.float().log_softmax(-1)
    return sum(storage.nbytes() for key, storage in saved.items() if key not in weights)


def main() -> None:
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(LlamaConfig(**LLAMA_3_8B), dtype=torch.bfloat16).requires_grad_(False)
    model.set_attn_implementation(attention.NAME)
    print(f"weights: {model.get_memory_footprint() / GIB:.1f} GiB")
    for layer, prompt in ((19, 80), (0, 80), (19, 500)):
        print(f"layer {layer}, prompts of {prompt} tokens: {kept_bytes(model, layer, prompt) / GIB:.1f} GiB more")


if __name__ == "__main__":
    main()
