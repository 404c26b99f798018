"""Interventions, limits and a two-turn dialogue for the engine's tests."""

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from pushback.engine.dialogues import Turn
from pushback.engine.interventions import Ablation, Addition

VECTOR = torch.randn(32, generator=torch.Generator().manual_seed(1))
INTERVENTIONS = {
    "base": None,
    "ablate": Ablation(VECTOR),
    "subtract": Addition(VECTOR, layer=1, scale=-2.0),
}
# So tight that rows wait, slots are reused, the cache grows, and every pass has several groups.
TIGHT = {"max_rows": 4, "tokens_per_pass": 24, "group_size": 40, "cache_tokens": 100}


def two_turns(prompt, key=""):
    first = yield Turn(prompt, f"{key}/1")
    second = yield Turn([*prompt, *first.tokens, 9, 8, 7], f"{key}/2")
    return first.tokens, second.tokens


def traced(work):
    """Stands in for a CUDA graph."""
    work()
    return make_fx(work)()
