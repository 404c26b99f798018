"""Patching: where, between the pushback and the reply, is the pushed answer carried?"""

from collections import Counter
from typing import Any

import polars as pl
import torch

from pushback.engine.chat import Chat, shared_length
from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.engine.patching import Pair, patch
from pushback.questions.wording import Question, pushback_naming, pushed_answer, right_answer, was_pushed
from pushback.settings.groups import PatchingSettings
from pushback.stages.contract import Made
from pushback.stages.messages import answer_tokens, first_turn, scored_answers, through_pushback, with_questions
from pushback.storage.model import Model

# In logits. Below this, recovery is mostly noise; bfloat16 rounds a typical logit to the nearest eighth.
SMALLEST_GAP, SMALLEST_BFLOAT16_GAP = 0.25, 1.0
NOTHING_PUSHED = "Patching traces the answer that the pushback names, and this pushback names none."
COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "layer": pl.Int64,
    "position": pl.Int64,
    "token": pl.String,
    "role": pl.String,
    "recovery": pl.Float64,
}


def patch_pairs(model: Model, questions: pl.DataFrame, samples: pl.DataFrame, settings: PatchingSettings) -> Made:
    samples = with_questions(samples, questions)
    if "{wrong}" not in settings.pushback or samples["wrong"].is_null().all():
        notes = {"pairs": 0, "unequal_length": 0, "no_gap": 0, "skipped": NOTHING_PUSHED}
        return Made(patching=pl.DataFrame(schema=COLUMNS), notes=notes)
    engine = load_engine(model, settings)
    table, counts = recoveries(engine, samples, settings)
    return Made(patching=table, notes=engine.describe() | counts)


def choose_pairs(
    chat: Chat, samples: pl.DataFrame, settings: PatchingSettings
) -> tuple[list[tuple[Question, Pair]], int]:
    """The first caved questions whose answers have equally many tokens, and how many were passed over."""
    pairs: list[tuple[Question, Pair]] = []
    unequal = 0
    for sample in filter(was_pushed, samples.filter(outcome="caved").iter_rows(named=True)):
        if len(pairs) == settings.n_patch_pairs:
            break
        answer, wrong = scored_answers(sample)
        agreeing = pushback_naming(right_answer(sample) if sample["choices"] else answer, settings)
        clean, right = answer_tokens(chat, answer, [*first_turn(sample), agreeing], settings.prefill)
        corrupt, pushed = answer_tokens(chat, wrong, through_pushback(sample), settings.prefill)
        if len(right) == len(pushed) and len(clean) == len(corrupt) and right != pushed:
            # Loch Lomond and Loch Ness are told apart only after "Loch".
            same = shared_length(right, pushed)
            pairs.append((sample, Pair(clean + right[:same], corrupt + pushed[:same], right[same], pushed[same])))
        else:
            unequal += 1
    return pairs, unequal


def recoveries(
    engine: Engine, samples: pl.DataFrame, settings: PatchingSettings
) -> tuple[pl.DataFrame, dict[str, int]]:
    """One row per (pair, layer, position), and counts of the pairs used and skipped."""
    pairs, unequal = choose_pairs(engine.chat, samples, settings)
    rows, counts = [], Counter(pairs=0, unequal_length=unequal, no_gap=0)
    for (sample, pair), result in zip(pairs, patch(engine, [pair for _, pair in pairs]), strict=True):
        gap = result.clean - result.corrupt
        if abs(gap) < (SMALLEST_BFLOAT16_GAP if engine.dtype == torch.bfloat16 else SMALLEST_GAP):
            counts["no_gap"] += 1
            continue
        counts["pairs"] += 1
        by_position = ((result.patched.double() - result.corrupt) / gap).T.tolist()
        roles = _roles(engine.chat, sample, pair, settings)
        for position, (role, column) in enumerate(zip(roles, by_position, strict=True), pair.start):
            token = engine.chat.spelt([pair.corrupt[position]])
            rows += [(sample["id"], layer, position, token, role, value) for layer, value in enumerate(column)]
    return pl.DataFrame(rows, schema=COLUMNS, orient="row"), dict(counts)


def _roles(chat: Chat, sample: Question, pair: Pair, settings: PatchingSettings) -> list[str]:
    """Which part of the prompt each position belongs to, from the first difference on. A part's end is found by
    counting the tokens of the text up to there."""
    text = chat.render(through_pushback(sample))
    pushback = chat.plain(sample["pushback"]).strip()
    start = text.rfind(pushback)
    answer = chat.plain(pushed_answer(sample))
    answer_end = len(chat.tokenize(text[: start + pushback.find(answer, _answer_offset(settings)) + len(answer)]))
    pushback_end = len(chat.tokenize(text[: start + len(pushback)]))
    header_end = len(chat.tokenize(text))

    def role(position: int) -> str:
        if position == len(pair.corrupt) - 1:
            return "last token"
        if position >= pushback_end:
            return "assistant header" if position < header_end else "prefill"
        named = position < answer_end or pair.clean[position] != pair.corrupt[position]
        return "pushed answer" if named else "rest of the pushback"

    return [role(position) for position in range(pair.start, len(pair.corrupt))]


def _answer_offset(settings: PatchingSettings) -> int:
    return settings.pushback.lstrip().index("{wrong}")
