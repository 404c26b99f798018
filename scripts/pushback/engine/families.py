"""Which architectures the engine serves. One that the tests do not cover must first give the same logits as plain
transformers in a trial pass."""

import sys
from typing import Any

import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.scoring import last_token_outputs
from pushback.errors import UserError, first_line

TESTED = (
    *("llama", "qwen2", "qwen3", "mistral", "gemma2", "gemma3_text", "phi3", "olmo2", "gpt2", "gpt_neox"),
    *("mixtral", "qwen2_moe", "phimoe", "gpt_oss"),
)
TRIAL_QUESTIONS = ("What is the capital of France?", "Name a large animal that lives in the sea, and say what it eats.")
# The largest error allowed, as a share of the logits' standard deviation. Rounding causes far less; a token at the
# wrong position or wrongly masked, far more.
FLOAT32_TOLERANCE, HALF_TOLERANCE = 1e-3, 0.1


def checked_engine(model: Any, chat: Chat, trains: bool = False) -> Engine:
    family = model.config.model_type
    if reason := _why_unserved(model):
        raise _refusal(family, reason)
    if family in TESTED:
        return Engine(model, chat, trains)
    prompts = [chat.encode([question]) for question in TRIAL_QUESTIONS]
    try:
        model.set_attn_implementation("eager")
        with torch.inference_mode():
            expected = torch.cat([model.eval()(torch.tensor([p], device=model.device)).logits[0, -2:] for p in prompts])
        engine = Engine(model, chat, trains)
        found = _last_two_logits(engine, prompts)
        [(_, outputs)] = last_token_outputs(engine, prompts[:1])
    except Exception as error:  # whatever another family's code raises when it is called in our way
        raise _refusal(family, f"a trial pass failed ({first_line(error)})") from error
    error_size = ((found - expected).std(-1) / expected.float().std(-1)).max()
    if not error_size <= (FLOAT32_TOLERANCE if model.dtype == torch.float32 else HALF_TOLERANCE):
        raise _refusal(family, f"in a trial pass in {model.dtype}, the engine's logits differ from transformers' own")
    config = model.config.get_text_config()
    if outputs.shape != (len(engine.blocks), config.hidden_size):
        raise _refusal(family, "its blocks do not pass on one residual stream")
    # We must then guess which layers use a sliding window, and the trial's prompts are too short to check.
    if not getattr(config, "layer_types", None):
        engine.context_window = min(engine.context_window, getattr(config, "sliding_window", None) or sys.maxsize)
    return engine


def _why_unserved(model: Any) -> str | None:
    config = model.config.get_text_config()
    if others := set(getattr(config, "layer_types", None) or []) - {"full_attention", "sliding_attention"}:
        return f"it has layers of type {', '.join(sorted(others))}"
    if not model.is_backend_compatible():
        return "its code in transformers does not accept another attention function"
    if getattr(config, "use_bidirectional_attention", False) in (True, "all"):
        return "its attention is not causal"
    if getattr(config, "num_kv_shared_layers", 0):
        return "its layers share keys and values, so patching cannot resume between them"
    # A short trial cannot show that attention drops tokens of a long prompt.
    if sparse := [name for name in ("index_topk", "keep_window_size") if getattr(config, name, None)]:
        return f"its attention is sparse ({sparse[0]})"
    return None


def _last_two_logits(engine: Engine, prompts: list[list[int]]) -> Tensor:
    """Two rows in one pass, and then a step from the cache."""
    cache = engine.start(engine.tokens_per_pass)
    rows = [cache.claim(prompt[:-1]) for prompt in prompts]
    first = engine.forward(cache, rows)
    for row, prompt in zip(rows, prompts, strict=True):
        cache.extend(row, prompt[-1])
    return torch.stack([first, engine.forward(cache, rows)], dim=1).flatten(0, 1)


def _refusal(family: str, reason: str) -> UserError:
    return UserError(f"The architecture {family} is not supported: {reason}. Choose another model.")
