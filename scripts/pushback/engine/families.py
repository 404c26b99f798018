"""Which architectures the engine serves. One that the tests do not cover must first give the same logits as plain
transformers in a trial pass."""

import sys
from typing import Any

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.scoring import last_token_outputs
from pushback.engine.verifying import EXCHANGES, deviations, plain_logits, stepped_logits, tolerance
from pushback.errors import UserError, first_line, is_out_of_memory

TESTED = (
    *("llama", "qwen2", "qwen3", "mistral", "gemma2", "gemma3_text", "phi3", "olmo2", "gpt2", "gpt_neox"),
    *("mixtral", "qwen2_moe", "phimoe", "gpt_oss"),
)


def checked_engine(model: Any, chat: Chat, trains: bool = False, batch_size: int | None = None) -> Engine:
    check_served(model)
    family = model.config.model_type
    if family in TESTED:
        return Engine(model, chat, trains, batch_size)
    prompts = [chat.encode([question]) for question in EXCHANGES]
    try:
        expected = plain_logits(model, prompts, steps=2)
        engine = Engine(model, chat, trains, batch_size)
        found = stepped_logits(engine, engine.start(engine.tokens_per_pass), prompts, steps=2)
        [(_, outputs)] = last_token_outputs(engine, prompts[:1])
    except Exception as error:  # whatever another family's code raises when it is called in our way
        if is_out_of_memory(error):
            raise
        raise _refusal(family, f"a trial pass failed ({first_line(error)})") from error
    if not deviations(found, expected).max() <= tolerance(model.dtype):
        raise _refusal(family, f"in a trial pass in {model.dtype}, the engine's logits differ from transformers' own")
    config = model.config.get_text_config()
    if outputs.shape != (len(engine.blocks), config.hidden_size):
        raise _refusal(family, "its blocks do not pass on one residual stream")
    # We must then guess which layers use a sliding window, and the trial's prompts are too short to check.
    if not getattr(config, "layer_types", None):
        engine.context_window = min(engine.context_window, getattr(config, "sliding_window", None) or sys.maxsize)
    return engine


def check_served(model: Any) -> None:
    """As far as can be told without a pass. The model may be on the meta device."""
    if reason := _why_unserved(model):
        raise _refusal(model.config.model_type, reason)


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


def _refusal(family: str, reason: str) -> UserError:
    return UserError(f"The architecture {family} is not supported: {reason}. Choose another model.")
