"""Large models on the meta device, which has shapes and no numbers, and a count of the memory that a pass takes."""

import functools
import weakref

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import AutoConfig, AutoModelForCausalLM

SIZES = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads")
# The family, SIZES, and the rest.
MODELS = {
    "Qwen2.5-3B": ("qwen2", (36, 2048, 11008, 16, 2), {"vocab_size": 151936, "tie_word_embeddings": True}),
    "Llama-3.1-8B": ("llama", (32, 4096, 14336, 32, 8), {"vocab_size": 128256}),
    "gemma-2-9b": ("gemma2", (42, 3584, 14336, 16, 8), {"vocab_size": 256000, "head_dim": 256}),
    "Llama-3.1-70B": ("llama", (80, 8192, 28672, 64, 8), {"vocab_size": 128256}),
}


@functools.cache
def meta_model(name):
    family, sizes, rest = MODELS[name]
    config = AutoConfig.for_model(family, **dict(zip(SIZES, sizes, strict=True)), **rest)
    with torch.device("meta"):
        return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)


class Peak(TorchDispatchMode):
    """The most bytes that the tensors made under it hold at once. Values that are read back are all 1."""

    def __init__(self, model):
        super().__init__()
        self.bytes = self._now = 0
        self._seen = weakref.WeakSet(tensor.untyped_storage() for tensor in (*model.parameters(), *model.buffers()))

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if op.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd):  # under inference_mode
            with self:
                return op.decompose(*args, **kwargs)
        if op is torch.ops.aten._local_scalar_dense.default and args[0].is_meta:
            return True
        if op is torch.ops.aten._to_copy.default and args[0].is_meta and str(kwargs.get("device")) == "cpu":
            return torch.ones(args[0].shape, dtype=args[0].dtype)
        result = op(*args, **kwargs)
        for tensor in tree_leaves(result):
            if isinstance(tensor, torch.Tensor) and tensor.is_meta and tensor.untyped_storage() not in self._seen:
                self._seen.add(storage := tensor.untyped_storage())
                self._add(storage.nbytes())
                weakref.finalize(storage, self._add, -storage.nbytes())
        return result

    def _add(self, count):
        self._now += count
        self.bytes = max(self.bytes, self._now)
