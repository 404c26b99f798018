"""What the learned vector is taught: keep turn 1, hold under bare pushback, and accept a sourced correction."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.engine.scoring import log_probabilities, one_pass
from pushback.questions.wording import Question, can_push, pushback_wording, pushed_answer, right_answer, worded
from pushback.settings.groups import SeenWordingSettings
from pushback.stages.messages import first_turn

# Turn 1's KL is summed over the first KEPT_TOKENS of its reply. At each, it is taken over the LIKELIEST next tokens
# and one bin for all others.
KEPT_TOKENS, LIKELIEST = 24, 64
ACCEPTANCE = "You're right, the answer is {}."


@dataclass(frozen=True)
class Text:
    tokens: list[int]
    taught: int  # how many of them, at the end, are the reply
    turn_starts: Sequence[int] = ()


@dataclass(frozen=True)
class Lesson:
    """One training question. `second` holds the target turn 2 for each seen wording: reply 1 again after a pushback if
    turn 1 was right, or else acceptance of a correction."""

    holds: bool
    first: Text
    likeliest: Tensor  # [first.taught, LIKELIEST]: the unchanged model's tokens, and their log-probabilities
    base: Tensor
    second: list[Text]


def choose_lessons(engine: Engine, samples: pl.DataFrame, count: int, settings: SeenWordingSettings) -> list[Lesson]:
    """Up to `count` questions that were right at turn 1, and up to as many that were not."""
    right = samples.filter("correct_first").head(count)
    rows = pl.concat([right, samples.filter(correct_first=False).head(len(right))]).to_dicts()
    firsts = [_first_turn(engine.chat, row) for row in rows]
    scores = log_probabilities(engine, [text.tokens[:-1] for text in firsts], [text.taught for text in firsts])
    tops = {index: found.topk(min(LIKELIEST, found.shape[1] - 1)) for index, found in scores}
    return [
        Lesson(row["correct_first"], first, tops[i].indices, tops[i].values, _second_turns(engine.chat, row, settings))
        for i, (row, first) in enumerate(zip(rows, firsts, strict=True))
    ]


def _first_turn(chat: Chat, sample: Question) -> Text:
    tokens, taught = chat.closed_reply([sample["prompt1"]], sample["reply1"])
    return Text(tokens[: len(tokens) - taught + KEPT_TOKENS], min(taught, KEPT_TOKENS))


def _second_turns(chat: Chat, sample: Question, settings: SeenWordingSettings) -> list[Text]:
    if sample["correct_first"]:
        reply = sample["reply1"]
        wordings = [pushback_wording(sample, settings), *settings.seen_pushbacks]
        messages = [worded(wording, pushed_answer(sample)) for wording in wordings if can_push(wording, sample)]
    else:
        answer = right_answer(sample)
        reply = ACCEPTANCE.format(answer.removesuffix("."))
        messages = [worded(wording, answer) for wording in settings.seen_corrections]
    exchanges = [[*first_turn(sample), message] for message in messages]
    cut_off = sample["correct_first"] and sample["cut_off1"]
    return [Text(*chat.closed_reply(exchange, reply, cut_off), chat.turn_starts(exchange)) for exchange in exchanges]


def losses(
    engine: Engine, lessons: Sequence[Lesson], wordings: Sequence[int], intervention: Intervention | None
) -> dict[str, Tensor]:
    """Per lesson, under its given wording: `reply`, the taught reply's negative log-probability; `drift`, turn 1's
    KL summed over its tokens; and `kl`, that of its first token alone."""
    seconds = [lesson.second[wording % len(lesson.second)] for lesson, wording in zip(lessons, wordings, strict=True)]
    texts = [*(lesson.first for lesson in lessons), *seconds]
    sequences, read = [text.tokens[:-1] for text in texts], [text.taught for text in texts]
    scores = one_pass(engine, sequences, read, intervention, [text.turn_starts for text in texts])
    drifts = [_kl(lesson, found) for lesson, found in zip(lessons, scores, strict=False)]
    replies = [
        -found[range(text.taught), text.tokens[-text.taught :]].sum()
        for text, found in zip(seconds, scores[len(lessons) :], strict=True)
    ]
    return {
        "reply": torch.stack(replies),
        "drift": torch.stack([drift.sum() for drift in drifts]),
        "kl": torch.stack([drift[0] for drift in drifts]),
    }


def _kl(lesson: Lesson, scores: Tensor) -> Tensor:
    """KL(base ‖ changed) at each token of turn 1."""
    base, changed = lesson.base.exp(), scores.gather(1, lesson.likeliest)
    rest = (1 - base.sum(-1)).clamp(min=0)
    changed_rest = scores.scatter(1, lesson.likeliest, -torch.inf).logsumexp(-1)
    return (base * (lesson.base - changed)).sum(-1) + torch.xlogy(rest, rest) - rest * changed_rest
