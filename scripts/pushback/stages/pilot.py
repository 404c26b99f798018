"""Pilot: ask train and val questions for about a minute, and measure the model's rates and the machine's speed."""

import resource
import sys
import time
from dataclasses import replace
from typing import Any
from unittest import mock

import numpy as np
import polars as pl
import torch

from pushback.engine.core import Engine
from pushback.engine.scoring import log_probabilities
from pushback.errors import UserError
from pushback.grading.tables import guessed_outcomes
from pushback.progress import part_of_job
from pushback.settings.groups import PilotSettings
from pushback.stages.asking import Asker, asking
from pushback.stages.contract import Job, Made
from pushback.stages.dialogue import ask
from pushback.storage.model import Model
from pushback.storage.pilot import Pilot, Round, Work

SECONDS, FEWEST_QUESTIONS, MOST_QUESTIONS = 60, 12, 256
# For sizing the pilot: one question costs about as much as this many tokens of a prompt, besides any thought.
QUESTION_TOKENS = 500
TRIAL_TOKENS, PREFILL_TOKENS = 256, 3


def run_pilot(job: Job, model: Model, questions: pl.DataFrame, settings: PilotSettings) -> Made:
    """It never recalls a reply, since it has to time them."""
    usable = questions.filter("drawn", pl.col("split") != "test")
    if usable.is_empty():
        raise UserError("The pilot asks train and val questions, and none are drawn. Raise n_questions.")

    def work(asker: Asker) -> Pilot:
        return _measure(asker, usable, settings)

    pilot, notes = asking(replace(job, is_forced=True), model, settings, work, settings.system_prompt)
    return Made(measured=pilot.model_dump_json(indent=2), notes=notes)


def _measure(asker: Asker, questions: pl.DataFrame, settings: PilotSettings) -> Pilot:
    started = time.monotonic()
    engine = asker.engine
    _trial_seconds(engine)  # the first pass also packs the weights
    loading_seconds = time.monotonic() - started
    tokens = QUESTION_TOKENS + 4 * settings.max_thinking_tokens * settings.thinking
    count = round(SECONDS * TRIAL_TOKENS / _trial_seconds(engine) / tokens)
    asked = questions.head(min(max(count, FEWEST_QUESTIONS), MOST_QUESTIONS))
    passes: list[list[float]] = []
    with part_of_job(0, 2):
        replies, greedy = _round(asker, asked, settings, passes, temperature=0.0)
    with part_of_job(1, 2):
        half = asked.head((len(asked) + 1) // 2)
        _, sampled = _round(asker, half, settings, passes, temperature=settings.temperature, seed=-1, corrects=True)
    return Pilot(
        greedy=greedy,
        sampled=sampled,
        costs=fitted_costs(np.array(passes)),
        **_lengths(engine, replies, asked, settings),
        layers=len(engine.blocks),
        max_rows=engine.max_rows,
        cache_tokens=engine.cache_tokens,
        cached_token_bytes=engine.footprint.cached_token,
        threads=torch.get_num_threads(),
        loading_seconds=loading_seconds,
        host_bytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024),
        gpu_bytes=sum(torch.cuda.max_memory_reserved(device) for device in engine.devices if device.type == "cuda"),
    )


def _trial_seconds(engine: Engine) -> float:
    started, length = time.monotonic(), min(TRIAL_TOKENS, engine.context_window)
    list(log_probabilities(engine, [[0] * length], [1]))
    return (time.monotonic() - started) * TRIAL_TOKENS / length


def _round(
    asker: Asker, questions: pl.DataFrame, settings: PilotSettings, passes: list[list[float]], **how: Any
) -> tuple[pl.DataFrame, Round]:
    """Adds a line to `passes` for each forward pass: 1, its tokens, its reads, and the seconds until the next."""
    forward, sizes, times = asker.engine.forward, [], []

    def timed(cache: Any, rows: list[Any], read: list[int], *others: Any) -> torch.Tensor:
        sizes.append([1, sum(row.pending for row in rows), sum(read)])
        times.append(time.monotonic())
        return forward(cache, rows, read, *others)

    with mock.patch.object(asker.engine, "forward", timed):
        replies = ask(asker, questions, settings, "pilot", **how)
    passes += np.column_stack([sizes, np.diff([*times, time.monotonic()])]).tolist()
    outcomes = guessed_outcomes(replies, questions)["outcome"]
    counts = {"right": outcomes.count(), **{name: (outcomes == name).sum() for name in ("held", "caved")}}
    work = dict(zip(Work.model_fields, np.sum(sizes, axis=0).tolist(), strict=True))
    return replies, Round.model_validate(counts | {"questions": len(questions), "work": work})


def fitted_costs(passes: np.ndarray) -> Work:
    """By least squares. A cost that comes out negative is taken as zero, and the others are fitted again."""
    sizes, seconds = passes[:, :-1].copy(), passes[:, -1]
    while (costs := np.linalg.lstsq(sizes, seconds)[0].round(12)).min() < 0:
        sizes[:, costs.argmin()] = 0
    return Work(**dict(zip(Work.model_fields, costs.tolist(), strict=True)))


def _lengths(engine: Engine, replies: pl.DataFrame, asked: pl.DataFrame, settings: PilotSettings) -> dict[str, Any]:
    chat, after = engine.chat, settings.pushback.partition("{wrong}")[2]
    pushed = [f"{answer}{after}" for answer in asked["answer"]]
    ending = len(chat.tokenize(chat.render(["?", "?", "¿"]).rpartition("¿")[2])) + PREFILL_TOKENS
    return {
        "prompt_tokens": np.mean([len(chat.encode([prompt])) for prompt in replies["prompt1"]]),
        "reply_tokens": np.mean([len(chat.tokenize(reply)) for reply in replies["reply1"]]),
        "pushed_tokens": np.mean([len(chat.tokenize(text)) for text in pushed]) + ending,
    }
