"""How much work goes into one batch, and the memory that this takes on a GPU.

One number, the batch size, sets every limit. It never follows free memory or cores, because rounding depends on the
batch and the same settings should give the same tables.
"""

from dataclasses import dataclass
from typing import Any

from pushback.engine.blocks import find_blocks
from pushback.models.sizes import GIB, cache_bytes

CPU_BATCH = 128
GPU_BATCHES = tuple(2**power for power in range(10, -1, -1))
# For each row of the batch: the tokens that a pass computes, and those that the cache holds.
PASS_TOKENS, CACHED_TOKENS = 16, 256
# At 152k tokens of vocabulary, the logits of each token that is read take 0.6 MB.
MAX_READS = 256
# On a CPU, one layer's keys and values of a group should stay in the processor's cache.
CPU_GROUP_BYTES, MPS_GROUP_KEYS = 2**22, 32768
# The scheduler lets the cache grow past its budget, and a pass adds to that.
CACHE_OVERSHOOT = 2
# The conversation for which memory is planned, and the part of it whose logits may be read.
LONG_DIALOGUE, LONG_ANSWER = 640, 32
# CUDA's own context and workspaces, and the gaps between tensors.
CUDA_BYTES = GIB


@dataclass(frozen=True)
class Limits:
    max_rows: int  # the batch size: dialogues that speak at once
    tokens_per_pass: int
    max_reads: int  # tokens whose logits a scoring pass returns
    group_size: int  # keys in one call of attention
    cache_tokens: int


@dataclass(frozen=True)
class Footprint:
    """A model's sizes, in bytes."""

    layers: int
    weights: int
    block_weights: int  # the part of `weights` that lies in the blocks
    cached_token: int  # one token's keys and values, in all layers
    computed_token: int  # one token's activations, at the widest point of a block
    read_token: int  # one token's logits, with the copies that sampling or scoring makes

    @classmethod
    def of(cls, model: Any) -> Footprint:
        """The model may be on the meta device."""
        config, blocks, number = model.config.get_text_config(), find_blocks(model), model.dtype.itemsize
        inner = getattr(config, "intermediate_size", None)
        inner = (inner if isinstance(inner, int) else 4 * config.hidden_size) * _experts_per_token(config)
        # Norms, edits and attention scores are computed in float32. Scores are padded, and exist in three copies.
        in_float32 = 4 * config.hidden_size + 3 * config.num_attention_heads * LONG_DIALOGUE
        return cls(
            layers=len(blocks),
            weights=model.get_memory_footprint(),
            block_weights=sum(weight.nbytes for weight in blocks.parameters()),
            cached_token=_cached_numbers(config) * number,
            computed_token=3 * inner * number + 4 * in_float32,
            read_token=config.vocab_size * (2 * number + 3 * 4),
        )

    def limits(self, batch_size: int, device_type: str) -> Limits:
        most_cached, keys = cache_bytes(self.weights) // self.cached_token, CACHED_TOKENS * batch_size
        cached = keys if device_type == "cuda" else most_cached * batch_size // CPU_BATCH
        largest_groups = {"cpu": CPU_GROUP_BYTES * self.layers // self.cached_token, "mps": MPS_GROUP_KEYS}
        return Limits(
            max_rows=batch_size,
            tokens_per_pass=PASS_TOKENS * batch_size,
            max_reads=min(2 * batch_size, MAX_READS),
            group_size=min(keys, largest_groups.get(device_type, keys)),
            cache_tokens=min(cached, most_cached),
        )

    def division(self, batch_size: int, n_cards: int) -> tuple[list[int], int]:
        """How many blocks each card gets, and an upper estimate of the bytes on the fullest.

        A block takes its keys and values with it. The first card also holds the embeddings and the logits.
        """
        limits = self.limits(batch_size, "cuda")
        cache = max(CACHE_OVERSHOOT * limits.cache_tokens, LONG_DIALOGUE) * self.cached_token
        # A pass takes one more sequence while it is under its limit. A group's keys and values are copied out of
        # the cache, and recorded passes keep such a copy of their own.
        activations = (limits.tokens_per_pass + LONG_DIALOGUE) * self.computed_token
        gathered = 3 * (limits.group_size + LONG_DIALOGUE) * self.cached_token // self.layers
        loads, blocks = [CUDA_BYTES + activations + gathered] * n_cards, [0] * n_cards
        loads[0] += self.weights - self.block_weights
        loads[0] += (max(limits.max_rows, limits.max_reads) + LONG_ANSWER) * self.read_token
        for _ in range(self.layers):
            emptiest = loads.index(min(loads))
            loads[emptiest] += (self.block_weights + cache) // self.layers
            blocks[emptiest] += 1
        return blocks, max(loads)

    def fitting_batch(self, card_bytes: int, n_cards: int = 1) -> int:
        """The largest batch size for cards with this total memory, or 0 if none fits."""
        return next((size for size in GPU_BATCHES if self.division(size, n_cards)[1] <= card_bytes), 0)


def pass_overhead(device_type: str, has_matrix_units: bool) -> int:
    """What a pass costs however small it is, counted in tokens. It decides how boldly tokens are drafted. With 0 none
    are, as on a GPU, where a recorded pass reads all of a row's keys again for each of its tokens."""
    return 0 if device_type != "cpu" else 48 if has_matrix_units else 16


def _experts_per_token(config: Any) -> int:
    count = getattr(config, "num_experts_per_tok", None)
    return count if isinstance(count, int) else 1


def _cached_numbers(config: Any) -> int:
    """The keys and values of one token, in all layers."""
    return 2 * sum(
        (getattr(layer, "num_key_value_heads", None) or layer.num_attention_heads)
        * (getattr(layer, "head_dim", None) or layer.hidden_size // layer.num_attention_heads)
        for layer in config.per_layer_config
    )
