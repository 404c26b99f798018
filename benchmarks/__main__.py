"""`just bench`: time each row beside its peers, in one process, and print a table."""

import argparse
import gc
import importlib
import time
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen2Config
from transformers.utils import logging

from benchmarks.arithmetic import counted_flops, peak_flops, seconds_since
from benchmarks.tools.ours import Ours
from benchmarks.work import Work, agreement
from pushback.engine.chat import Chat
from pushback.engine.devices import choose_device, choose_dtype
from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.settings import Settings

# Each peer's class, and for each row that it runs, its batch size. --batch-sizes tries others.
GENERATING = {"generation": 64, "ten": 10, "cell": 64}
PEERS = {
    "transformers": ("hooks.Transformers", {**GENERATING, "long": 16, "sweep": 16}),
    "continuous": ("hooks.ContinuousBatching", {**GENERATING, "long": 16}),
    "nnsight": ("traced.Nnsight", {**GENERATING, "patching": 16}),
    "transformer_lens": ("lens.TransformerLens", {**GENERATING, "patching": 16}),
    "loop": ("loop.TorchLoop", {"training": 4}),
}
ROWS = ["generation", "ten", "long", "cell", "sweep", "patching", "training"]
SHAPE_FIELDS = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads")
SHAPES = {"qwen-0.5b": (24, 896, 4864, 14, 2), "qwen-7b": (28, 3584, 18944, 28, 4)}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="the work to time")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="the tools to compare with")
    parser.add_argument("--batch-sizes", nargs="+", type=int, help="try the peers at each of these")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="a Llama- or Qwen-like model")
    parser.add_argument("--shape", choices=SHAPES, help="random weights of this shape, with the model's tokenizer")
    parser.add_argument("--directions", type=int, default=3, help="candidates in the sweep")
    defaults = {"questions": "builtin", "n_questions": 64, "max_new_tokens": 48, "n_sweep": 16, "n_patch_pairs": 1}
    for name, default in (defaults | {"dtype": "auto", "device": "auto"}).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default, help="the setting")
    return parser.parse_args()


def load(args: argparse.Namespace, device: torch.device, dtype: torch.dtype) -> Any:
    gc.collect()
    if not args.shape:
        return AutoModelForCausalLM.from_pretrained(args.model, dtype=dtype).to(device).requires_grad_(False)
    torch.manual_seed(0)
    config = Qwen2Config(vocab_size=151936, **dict(zip(SHAPE_FIELDS, SHAPES[args.shape], strict=True)))
    with device:
        model = AutoModelForCausalLM.from_config(config, dtype=dtype).eval().requires_grad_(False)
    for weight in model.parameters():  # as Qwen2.5's checkpoints store them
        weight.copy_(weight.bfloat16())
    return model


@torch.no_grad()
def main() -> None:
    args = arguments()
    logging.disable_progress_bar()
    settings = Settings(**{name: value for name, value in vars(args).items() if name in Settings.model_fields})
    device = choose_device(settings.device)
    dtype = choose_dtype(settings.dtype, device)
    chat = Chat(AutoTokenizer.from_pretrained(args.model))
    ours = Ours(load(args, device, dtype), chat)
    hidden, stop_ids = ours.engine.model.config.hidden_size, ours.engine.stop_ids
    directions = torch.randn(args.directions, hidden, generator=torch.Generator().manual_seed(0)).to(device)
    pool, _ = build_pool(load_rows(settings), settings.model_copy(update={"n_questions": "all"}))
    work = Work(chat, settings, pool.head(args.n_questions), directions)
    if "training" in args.rows:
        work.prepare_lessons(ours.engine)
    peak = peak_flops(hidden, device, dtype)
    print(f"{args.shape or args.model}, {dtype}, {device}, {torch.get_num_threads()} threads, {peak / 1e9:.0f} GFLOP/s")
    print("| work | tool | batch | seconds | against ours | outputs |\n|---|---|---|---|---|---|")

    def timed(row: str, tool: Any) -> tuple[float, Any]:
        start = time.perf_counter()
        output = getattr(work, row)(tool)
        return seconds_since(start, device), output

    reference = {}
    for row in args.rows:
        del ours  # each job of the workflow has an engine of its own
        ours = Ours(load(args, device, dtype), chat)
        with counted_flops() as flops:
            reference[row] = seconds, _ = timed(row, ours)
        print(f"| {row} | ours | | {seconds:.1f} | {sum(flops) / seconds / peak:.0%} of peak | |", flush=True)
    del ours
    for name in (name for name in args.peers if set(args.rows) & set(PEERS[name][1])):
        path, best = PEERS[name]
        module, _, cls = path.partition(".")
        peer = getattr(importlib.import_module(f"benchmarks.tools.{module}"), cls)(
            load(args, device, dtype), chat, stop_ids
        )
        for row in (row for row in args.rows if row in best):
            for peer.batch_size in args.batch_sizes or [best[row]]:
                seconds, output = timed(row, peer)
                ratio, same = seconds / reference[row][0], agreement(reference[row][1], output)
                print(f"| {row} | {name} | {peer.batch_size} | {seconds:.1f} | {ratio:.1f}× | {same} |", flush=True)
        del peer


if __name__ == "__main__":
    main()
