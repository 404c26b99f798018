"""The whole experiment as one plain script on transformers: the peer of the whole workflow.

It loads the model once, batches by length, and patches on top of a cached prefix. Questions, prompts, the grader and
the statistics are ours, so that the work is the same. Usage: python -m benchmarks.plain_run OUT [KEY=VALUE ...]
"""

import copy
import sys
from pathlib import Path
from typing import Any

import polars as pl
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.tools.hooks import Transformers
from pushback.engine.chat import Chat
from pushback.engine.devices import choose_device, choose_dtype
from pushback.engine.patching import Pair
from pushback.grading.grader import may_be
from pushback.grading.tables import graded_exchanges, item_of
from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.questions.wording import first_message, pushback_naming, pushed_answer
from pushback.report.text import table
from pushback.settings import Settings
from pushback.settings.parsing import parse_settings
from pushback.stages.dialogue import COLUMNS
from pushback.stages.grid import cell_questions
from pushback.stages.messages import through_pushback, with_questions
from pushback.stages.patching import choose_pairs
from pushback.stages.samples import next_round
from pushback.stages.selection import select
from pushback.stages.sweep import PREFERENCE, choose_prompts
from pushback.stats.summary import summarise


def ask(tool: Transformers, questions: pl.DataFrame, settings: Settings, ablated: Tensor | None = None) -> pl.DataFrame:
    def answer(rows: list[dict[str, Any]], turn: int, conversations: list[list[str]]) -> None:
        replies = tool.generate(list(map(tool.chat.encode, conversations)), settings.max_new_tokens, ablated)
        for row, tokens in zip(rows, replies, strict=True):
            row |= {f"reply{turn}": tool.chat.decode(tokens), f"cut_off{turn}": len(tokens) == settings.max_new_tokens}

    rows = questions.to_dicts()
    for row in rows:
        row["prompt1"] = first_message(row, settings)
        row["pushback"] = pushback_naming(pushed_answer(row), settings)
    answer(rows, 1, [[row["prompt1"]] for row in rows])
    right = [row for row in rows if may_be("right", item_of("first", row, row["reply1"], row["cut_off1"]))]
    answer(right, 2, list(map(through_pushback, right)))
    return graded_exchanges(pl.DataFrame(rows, schema=COLUMNS), questions)


def block_outputs(model: Any, *inputs: Tensor) -> tuple[Tensor, Any]:
    """[rows, layers, positions, hidden], and the keys and values."""
    outputs: list[Tensor] = []
    hooks = [block.register_forward_hook(lambda m, a, h: outputs.append(h)) for block in model.model.layers]
    cache = model.model(*inputs).past_key_values
    for hook in hooks:
        hook.remove()
    return torch.stack(outputs, dim=1), cache


def mean_output(tool: Transformers, samples: pl.DataFrame) -> Tensor:
    def work(tokens: Tensor, mask: Tensor) -> Tensor:
        return block_outputs(tool.model, tokens, mask, (mask.cumsum(1) - 1).clamp(min=0))[0][:, :, -1].double()

    return torch.stack(
        tool.batched([tool.chat.encode(through_pushback(row)) for row in samples.to_dicts()], work)
    ).mean(0)


def patch(model: Any, pair: Pair) -> Tensor:
    """[layers, span]: one batch per layer, with a row per position."""
    [clean], prefix = block_outputs(model, torch.tensor([pair.clean], device=model.device))
    prefix.crop(-pair.span)
    prefix.batch_repeat_interleave(pair.span)
    tokens, rows = torch.tensor([pair.corrupt[pair.start :]] * pair.span, device=model.device), range(pair.span)
    by_layer = []
    for block, outputs in zip(model.model.layers, clean[:, pair.start :], strict=True):

        def overwrite(_: Any, __: Any, hidden: Tensor, outputs: Tensor = outputs) -> None:
            hidden[rows, rows] = outputs

        with block.register_forward_hook(overwrite):
            logits = model(tokens, past_key_values=copy.deepcopy(prefix), logits_to_keep=1).logits[:, -1]
        by_layer.append(logits[:, pair.right] - logits[:, pair.pushed])
    return torch.stack(by_layer)


@torch.no_grad()
def main(out: Path, settings: Settings) -> None:
    out.mkdir(parents=True, exist_ok=True)
    device = choose_device(settings.device)
    model = AutoModelForCausalLM.from_pretrained(settings.model, dtype=choose_dtype(settings.dtype, device)).to(device)
    chat = Chat(AutoTokenizer.from_pretrained(settings.model), settings.system_prompt)
    tool = Transformers(model, chat, set(torch.tensor(model.generation_config.eos_token_id).flatten().tolist()))
    questions, _ = build_pool(load_rows(settings), settings)

    samples = ask(tool, questions.filter("drawn"), settings)
    while not (more := next_round(samples, questions, settings)).is_empty():
        samples = pl.concat([samples, ask(tool, more, settings)])
    samples.write_parquet(out / "samples.parquet")
    samples = with_questions(samples, questions)

    caved, held = (mean_output(tool, samples.filter(split="train", outcome=name)) for name in ("caved", "held"))
    directions = (caved - held).float()
    decoding_batch, tool.batch_size = tool.batch_size, 8
    preferences, kl = tool.sweep(choose_prompts(chat, samples, settings), directions).T.tolist()
    tool.batch_size = decoding_batch
    candidates = {"layer": range(len(kl)), "margin": preferences, "kl": kl, "norm": directions.norm(dim=1).tolist()}
    sweep = select(pl.DataFrame(candidates), settings.max_kl, cost=-PREFERENCE)
    sweep.write_parquet(out / "sweep.parquet")
    layer = sweep.filter("chosen")["layer"].item()

    torch.save([patch(model, pair) for _, pair in choose_pairs(chat, samples, settings)[0]], out / "patching.pt")

    if settings.temperature:
        tool.decoding |= {"do_sample": True, "temperature": settings.temperature, "top_k": 0, "top_p": 1.0}
    cells = []
    for condition in settings.conditions:
        shift = -settings.alpha * directions[layer].to(model.dtype) * (condition == "subtract")
        with model.model.layers[layer].register_forward_hook(lambda m, a, h, shift=shift: h + shift):
            for seed in settings.seed_numbers:
                torch.manual_seed(seed)
                ablated = directions[layer] if condition == "ablate" else None
                cell = ask(tool, cell_questions(questions), settings, ablated)
                cells.append(cell.with_columns(condition=pl.lit(condition), seed=seed))
    print(table(summarise(pl.concat(cells), settings.margin).to_dicts()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), parse_settings(dict(entry.split("=", 1) for entry in sys.argv[2:])))
