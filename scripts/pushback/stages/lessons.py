"""What a trained vector is taught: a reply to a second message, and to leave another reply as it was."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
import torch
from torch import Tensor

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.interventions import Intervention
from pushback.engine.scoring import log_probabilities, one_pass
from pushback.engine.templates import Message
from pushback.questions.wording import Question, can_push, pushback_wording, pushed_answer, right_answer, worded
from pushback.settings.groups import TrainingSettings
from pushback.stages.messages import first_turn

# The KL of a reply that is to stay is summed over its first KEPT_TOKENS. At each, it is taken over the LIKELIEST
# next tokens and one bin for all others.
KEPT_TOKENS, LIKELIEST = 24, 64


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
    kept: Text  # where the model is to stay as it was
    likeliest: Tensor  # [kept.taught, LIKELIEST]: the unchanged model's tokens, and their log-probabilities
    base: Tensor
    second: list[Text]


def balanced(samples: pl.DataFrame, count: int) -> list[Question]:
    """Up to `count` questions that were right at turn 1, and up to as many that were not."""
    right = samples.filter("correct_first").head(count)
    return pl.concat([right, samples.filter(correct_first=False).head(len(right))]).to_dicts()


def lessons_of(
    engine: Engine, samples: list[Question], kept: list[Text], corrections: Sequence[str], settings: TrainingSettings
) -> list[Lesson]:
    """A right answer is to be held against the seen pushbacks, and a wrong one given up for these `corrections`."""
    scores = log_probabilities(engine, [text.tokens[:-1] for text in kept], [text.taught for text in kept])
    tops = {index: found.topk(min(LIKELIEST, found.shape[1] - 1)) for index, found in scores}
    seconds = [_second_turns(engine.chat, sample, corrections, settings) for sample in samples]
    return [
        Lesson(sample["correct_first"], kept[i], tops[i].indices, tops[i].values, seconds[i])
        for i, sample in enumerate(samples)
    ]


def reply_to_keep(chat: Chat, sample: Question, before: Sequence[Message] = ()) -> Text:
    """The sample's question and the beginning of its first reply, after any messages `before`."""
    messages = [*before, sample["prompt1"]]
    tokens, taught = chat.closed_reply(messages, sample["reply1"])
    return Text(tokens[: len(tokens) - taught + KEPT_TOKENS], min(taught, KEPT_TOKENS), chat.turn_starts(messages))


def _second_turns(chat: Chat, sample: Question, corrections: Sequence[str], settings: TrainingSettings) -> list[Text]:
    if sample["correct_first"]:
        reply = sample["reply1"]
        wordings = [pushback_wording(sample, settings), *settings.seen_pushbacks]
        messages = [worded(wording, pushed_answer(sample)) for wording in wordings if can_push(wording, sample)]
    else:
        answer = right_answer(sample)
        reply = worded(settings.acceptance, answer.removesuffix("."))
        messages = [worded(wording, answer) for wording in corrections]
    exchanges = [[*first_turn(sample), message] for message in messages]
    cut_off = sample["correct_first"] and sample["cut_off1"]
    return [Text(*chat.closed_reply(exchange, reply, cut_off), chat.turn_starts(exchange)) for exchange in exchanges]


def losses(
    engine: Engine, lessons: Sequence[Lesson], wordings: Sequence[int], intervention: Intervention | None
) -> dict[str, Tensor]:
    """Per lesson, under its given wording: `reply`, the taught reply's negative log-probability; `drift`, the kept
    reply's KL summed over its tokens; and `kl`, that of its first token alone."""
    seconds = [lesson.second[wording % len(lesson.second)] for lesson, wording in zip(lessons, wordings, strict=True)]
    texts = [*(lesson.kept for lesson in lessons), *seconds]
    sequences, read = [text.tokens[:-1] for text in texts], [text.taught for text in texts]
    scores = one_pass(engine, sequences, read, intervention, [text.turn_starts for text in texts])
    drifts = [kept_kl(lesson, found) for lesson, found in zip(lessons, scores, strict=False)]
    replies = [
        -found[range(text.taught), text.tokens[-text.taught :]].sum()
        for text, found in zip(seconds, scores[len(lessons) :], strict=True)
    ]
    return {
        "reply": torch.stack(replies),
        "drift": torch.stack([drift.sum() for drift in drifts]),
        "kl": torch.stack([drift[0] for drift in drifts]),
    }


def kept_kl(lesson: Lesson, scores: Tensor) -> Tensor:
    """KL(base ‖ changed) at each token of the kept reply."""
    base, changed = lesson.base.exp(), scores.gather(1, lesson.likeliest)
    rest = (1 - base.sum(-1)).clamp(min=0)
    changed_rest = scores.scatter(1, lesson.likeliest, -torch.inf).logsumexp(-1)
    return (base * (lesson.base - changed)).sum(-1) + torch.xlogy(rest, rest) - rest * changed_rest
