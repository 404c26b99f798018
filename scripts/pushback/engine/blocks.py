"""The blocks of any transformers decoder, and the hidden states that they pass on."""

from collections.abc import Iterable
from typing import Any

from torch import Tensor, nn

from pushback.errors import UserError

ATTENTION_NAMES = ("self_attn", "attn", "attention", "self_attention")


def find_blocks(model: Any) -> nn.ModuleList:
    """The decoder's blocks, whatever its family calls them."""
    depth = model.config.get_text_config().num_hidden_layers
    for child in model.get_decoder().children():
        if isinstance(child, nn.ModuleList) and len(child) == depth:
            return child
    raise UserError(f"{type(model).__name__} is not supported: it has no single stack of {depth} decoder blocks.")


def attention_writer(block: nn.Module) -> nn.Module | None:
    """The part whose output the block adds to the stream before its MLP: attention, or the norm that follows it."""
    parts = dict(block.named_children())
    return norm_after_attention(block) or next((parts[name] for name in ATTENTION_NAMES if name in parts), None)


def norm_after_attention(block: nn.Module) -> nn.Module | None:
    """As in Gemma 2 and OLMo 2. In most families, `post_attention_layernorm` is the norm of the MLP's input."""
    if hasattr(block, "post_feedforward_layernorm"):
        return getattr(block, "post_attention_layernorm", None)
    return getattr(block, "post_self_attn_layernorm", None)


def layers_at(depths: Iterable[float], n_layers: int) -> list[int]:
    """The layers at these shares of the model's depth."""
    return sorted({int(depth * n_layers) for depth in depths})


def hidden_of(output: Any) -> Tensor:
    """A block returns its hidden states either bare or at the head of a tuple."""
    return output if isinstance(output, Tensor) else output[0]


def with_hidden(output: Any, hidden: Tensor) -> Any:
    return hidden if isinstance(output, Tensor) else (hidden, *output[1:])
