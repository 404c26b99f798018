"""A loaded model, and one forward pass over rows of the cache."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import accumulate
from typing import Any

import torch
import transformers
from torch import Tensor

from pushback.engine import attention, packing
from pushback.engine.batches import CACHE_OVERSHOOT, CPU_BATCH, Footprint, pass_overhead
from pushback.engine.blocks import find_blocks
from pushback.engine.cache import Cache, Row
from pushback.engine.chat import Chat
from pushback.engine.devices import keep_freed_memory
from pushback.engine.graphs import Recorder, Replays, cuda_graph
from pushback.errors import UserError


class Engine:
    """Takes `model` over: afterwards it runs only through `forward`."""

    def __init__(self, model: Any, chat: Chat, trains: bool = False, batch_size: int | None = None) -> None:
        config = model.config.get_text_config()
        self.model, self.chat = model.eval().requires_grad_(False), chat
        self.trains = trains  # no gradient passes through packed weights
        self.device: torch.device = model.device  # of the tokens and the logits
        self.devices: set[torch.device] = {weight.device for weight in model.parameters()}
        self.dtype: torch.dtype = model.dtype
        self.blocks = find_blocks(model)
        self.context_window = _context_window(config)
        stops = model.generation_config.eos_token_id, config.eos_token_id, chat.tokenizer.eos_token_id
        self.stop_ids = {i for ids in stops for i in (ids if isinstance(ids, list) else [ids]) if i is not None}
        self.stop_ids.update(chat.stop_ids())

        self.footprint = Footprint.of(model)
        self.batch_size = batch_size or self._default_batch()
        self._set_limits(self.batch_size)
        has_amx = self.dtype == torch.bfloat16 and bool(torch.cpu.get_capabilities().get("amx_bf16"))
        self.pass_overhead = pass_overhead(self.device.type, has_amx)
        # A graph holds the kernels of one GPU.
        can_record = self.device.type == "cuda" and len(self.devices) == 1
        self.record: Recorder | None = partial(cuda_graph, self.device) if can_record else None

        model.set_attn_implementation(attention.NAME)
        keep_freed_memory()
        # cuDNN's attention plans anew for every shape, and ours change at every step.
        torch.backends.cuda.enable_cudnn_sdp(False)

    def _default_batch(self) -> int:
        if self.device.type != "cuda":
            return CPU_BATCH
        memory = torch.cuda.get_device_properties(self.device).total_memory
        return max(1, self.footprint.fitting_batch(memory, len(self.devices)))

    def _set_limits(self, batch_size: int) -> None:
        limits = self.footprint.limits(batch_size, self.device.type)
        self.max_rows, self.tokens_per_pass, self.max_reads = limits.max_rows, limits.tokens_per_pass, limits.max_reads
        self.group_size, self.cache_tokens = limits.group_size, limits.cache_tokens

    def shrink(self) -> None:
        """Halve the batches from here on. `batch_size` stays as it was planned."""
        self._set_limits(self.max_rows // 2)
        print(f"The memory ran out. Going on with batch_size={self.max_rows}.", file=sys.stderr, flush=True)

    def start(self, typical_pass: int) -> Cache:
        """An empty cache, with the weights laid out for passes of about this many tokens."""
        on_cpu = all(device.type == "cpu" for device in self.devices)
        if on_cpu and not self.trains and packing.is_faster(self.dtype, typical_pass):
            packing.pack(self.model)
        return Cache(min(self.cache_tokens, 2 * self.tokens_per_pass), CACHE_OVERSHOOT * self.cache_tokens)

    def train_above(self, layer: int) -> None:
        """Promises that no gradient will pass through this block or those before it, so that they can be packed."""
        if all(device.type == "cpu" for device in self.devices) and packing.is_faster(self.dtype, self.max_reads):
            packing.pack(self.blocks[: layer + 1])

    def replays(self, cache: Cache) -> Replays | None:
        """For many short passes with the same hooks."""
        return Replays(self._run, self.record, cache, self.device, self.group_size) if self.record else None

    def forward(
        self, cache: Cache, rows: Sequence[Row], read: Sequence[int] | None = None, replays: Replays | None = None
    ) -> Tensor:
        """Compute the rows' pending tokens. Returns float32 logits [sum(read), vocabulary] for the last `read[i]`
        tokens of each row; by default, for its last token."""
        if len(longest := max((row.tokens for row in rows), key=len)) > self.context_window:
            raise UserError(
                f"A conversation of {len(longest)} tokens does not fit the model's context window of "
                f"{self.context_window}. Shorten its question or system_prompt, or lower max_new_tokens or "
                "max_thinking_tokens. "
                f"It begins: {self.chat.decode(longest[:80])!r}"
            )
        counts = zip(accumulate(row.pending for row in rows), read or [1] * len(rows), strict=True)
        places = [place for end, count in counts for place in range(end - count, end)]
        with nullcontext() if self.trains else torch.inference_mode():
            if replays is None or (logits := replays.logits(rows, places)) is None:
                batch = attention.batch_of(cache, rows, self.device, self.group_size)
                logits = self._run(batch, torch.tensor(places, device=self.device))
        for row in rows:
            row.pending = 0
        if not logits.amax(-1).isfinite().all():
            raise UserError(
                f"The model's activations became NaN or infinite in {self.dtype}. "
                "Try dtype=float32 or a smaller alpha, and check that the weights are intact."
            )
        return logits.float()

    def _run(self, batch: attention.Batch, places: Tensor) -> Tensor:
        return self.model(
            input_ids=batch.tokens[None],
            position_ids=batch.positions[None],
            logits_to_keep=places,
            use_cache=False,
            flat_batch=batch,
        ).logits[0]

    def describe(self) -> dict[str, str]:
        name = f" ({torch.cuda.get_device_name(self.device)})" if self.device.type == "cuda" else ""
        return {
            "device": self.device.type + name,
            "dtype": str(self.dtype).removeprefix("torch."),
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
            "batch_size": str(self.batch_size),
            **({"shrunk_to": str(self.max_rows)} if self.max_rows < self.batch_size else {}),
            **({"spread_over": str(len(self.devices))} if len(self.devices) > 1 else {}),
        }


def _context_window(config: Any) -> int:
    """Past its original window, LongRoPE changes every position's rotation by the longest row in the batch."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return rope["original_max_position_embeddings"]
    return config.max_position_embeddings
