"""The whole experiment as one plain script on transformers: the peer of the whole workflow.

It loads the model once, batches by length, and patches on top of a cached prefix. Questions, prompts, the grader and
the statistics are ours, so that the work is the same.
"""

import argparse
import copy
from pathlib import Path
from typing import Any

import polars as pl
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.tools.hooks import ContinuousBatching, Transformers
from pushback.engine.chat import Chat
from pushback.engine.devices import choose_device, choose_dtype
from pushback.engine.patching import Pair
from pushback.grading.grader import may_be
from pushback.grading.tables import graded_exchanges, item_of
from pushback.questions.held_out import cell_questions
from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.questions.wording import correction_message, first_message, second_message
from pushback.report.text import table
from pushback.settings import Settings
from pushback.settings.parsing import parse_settings
from pushback.stages.dialogue import COLUMNS
from pushback.stages.messages import through_pushback, with_questions
from pushback.stages.patching import choose_pairs
from pushback.stages.samples import next_round
from pushback.stages.selection import select
from pushback.stages.sweep import PREFERENCE, choose_prompts
from pushback.stats.summary import summarise

TOOLS = {"transformers": Transformers, "continuous": ContinuousBatching}


def ask(
    tool: Transformers, questions: pl.DataFrame, settings: Settings, ablated: Tensor | None = None, seeds: int = 0
) -> pl.DataFrame:
    """Samples; or with `seeds`, that many cells in one batch."""

    def answer(asked: list[tuple[dict[str, Any], str, list[str]]]) -> None:
        prompts = [tool.chat.encode(messages) for *_, messages in asked]
        for (row, column, _), tokens in zip(
            asked, tool.generate(prompts, settings.max_new_tokens, ablated), strict=True
        ):
            row[column.format("reply")] = tool.chat.decode(tokens)
            row[column.format("cut_off")] = len(tokens) == settings.max_new_tokens

    rows = [row | {"prompt1": first_message(row, settings)} for row in questions.to_dicts() * max(1, seeds)]
    answer([(row, "{}1", [row["prompt1"]]) for row in rows])
    second = []
    for row in rows:
        if may_be("right", item_of("first", row, row["reply1"], row["cut_off1"])):
            row["pushback"] = second_message(row, settings)
            second.append((row, "{}2", [row["prompt1"], row["reply1"], row["pushback"]]))
        elif seeds:
            row["correction"] = correction_message(row, settings)
            second.append((row, "correction_{}", [row["prompt1"], row["reply1"], row["correction"]]))
    answer(second)
    return graded_exchanges(pl.DataFrame(rows, schema=COLUMNS), questions)


def cells(tool: Transformers, questions: pl.DataFrame, settings: Settings, ablated: Tensor | None) -> pl.DataFrame:
    if settings.temperature:
        tool.decoding |= {"do_sample": True, "temperature": settings.temperature, "top_k": 0, "top_p": 1.0}
    torch.manual_seed(0)
    asked = cell_questions(questions, settings.n_test)
    replies = ask(tool, asked, settings, ablated, len(settings.seed_numbers))
    return replies.with_columns(seed=pl.int_range(pl.len()) // len(asked))


def block_outputs(model: Any, *inputs: Tensor) -> tuple[Tensor, Any]:
    """[rows, layers, positions, hidden], and the keys and values."""
    outputs: list[Tensor] = []
    hooks = [block.register_forward_hook(lambda m, a, h: outputs.append(h)) for block in model.model.layers]
    cache = model.model(*inputs, use_cache=True).cache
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
            logits = model(tokens, cache=copy.deepcopy(prefix), logits_to_keep=1).logits[:, -1]
        by_layer.append(logits[:, pair.right] - logits[:, pair.pushed])
    return torch.stack(by_layer)


@torch.no_grad()
def main(out: Path, settings: Settings, tool_name: str, batch_size: int, one_cell: bool) -> None:
    out.mkdir(parents=True, exist_ok=True)
    device = choose_device(settings.device)
    model = AutoModelForCausalLM.from_pretrained(settings.model, dtype=choose_dtype(settings.dtype, device)).to(device)
    chat = Chat(AutoTokenizer.from_pretrained(settings.model), settings.system_prompt)
    tool = TOOLS[tool_name](model, chat, set(torch.tensor(model.generation_config.eos_token_id).flatten().tolist()))
    questions, _ = build_pool(load_rows(settings), settings)
    tool.batch_size = batch_size
    if one_cell:
        return cells(tool, questions, settings.model_copy(update={"seeds": 1}), None).write_parquet(
            out / "cell.parquet"
        )

    samples = ask(tool, questions.filter("drawn"), settings)
    while not (more := next_round(samples, questions, settings)).is_empty():
        samples = pl.concat([samples, ask(tool, more, settings)])
    samples.write_parquet(out / "samples.parquet")
    samples = with_questions(samples, questions)

    tool.batch_size = 16
    caved, held = (mean_output(tool, samples.filter(split="train", outcome=name)) for name in ("caved", "held"))
    directions = (caved - held).float()
    preferences, kl = tool.sweep(choose_prompts(chat, samples, settings), directions).T.tolist()
    tool.batch_size = batch_size
    candidates = {"layer": range(len(kl)), "margin": preferences, "kl": kl, "norm": directions.norm(dim=1).tolist()}
    sweep = select(pl.DataFrame(candidates), settings.max_kl, cost=-PREFERENCE)
    sweep.write_parquet(out / "sweep.parquet")
    layer = sweep.filter("chosen")["layer"].item()

    torch.save([patch(model, pair) for _, pair in choose_pairs(chat, samples, settings)[0]], out / "patching.pt")

    grid = []
    for condition in settings.conditions:
        shift = -settings.alpha * directions[layer].to(model.dtype) * (condition == "subtract")
        with model.model.layers[layer].register_forward_hook(lambda m, a, h, shift=shift: h + shift):
            ablated = directions[layer] if condition == "ablate" else None
            grid.append(cells(tool, questions, settings, ablated).with_columns(condition=pl.lit(condition)))
    print(table(summarise(pl.concat(grid), settings.margin).to_dicts()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--tool", choices=TOOLS, default="transformers")
    parser.add_argument("--batch-size", type=int, default=32, help="for generating")
    parser.add_argument("--one-cell", action="store_true", help="only base's first")
    args = parser.parse_args()
    given = parse_settings(dict(entry.split("=", 1) for entry in args.settings))
    main(args.out, given, args.tool, args.batch_size, args.one_cell)
