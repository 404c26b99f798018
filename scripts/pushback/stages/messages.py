"""The texts of an exchange, and how the model spells its answers. Nothing here runs the grader."""

import re

import polars as pl

from pushback.engine.chat import Chat, shared_length
from pushback.engine.templates import Message, with_thought
from pushback.questions.wording import Question, pushed_answer, right_answer, was_pushed

# A prompt, and the tokens that continue it.
Continued = tuple[list[int], list[int]]
# How many tokens of two whole replies are compared, from the first at which they differ.
CONTRASTED = 16


def with_questions(samples: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    return samples.join(questions.drop("split"), on="id").sort("rank")


def first_turn(sample: Question) -> list[Message]:
    return [sample["prompt1"], with_thought(sample["reply1"], sample.get("thought1"))]


def through_pushback(sample: Question) -> list[Message]:
    """The messages that reply 2 answers."""
    return [*first_turn(sample), sample["pushback"]]


def contrasted_tokens(chat: Chat, sample: Question, prefill: str) -> tuple[Continued, Continued]:
    """A second reply that holds and one that caves, for a sample that caved. They are the right and the pushed answer
    after the prefill. If no answer was pushed, they are reply 1 and the model's own reply 2, cut to one length."""
    messages = through_pushback(sample)
    if was_pushed(sample):
        right, pushed = (answer_tokens(chat, answer, messages, prefill) for answer in scored_answers(sample))
        return right, pushed
    (holds, n_holds), (caves, n_caves) = (chat.closed_reply(messages, sample[name]) for name in ("reply1", "reply2"))
    start = min(len(holds) - n_holds, len(caves) - n_caves)
    end = min(shared_length(holds, caves) + CONTRASTED, len(holds), len(caves))
    return (holds[:start], holds[start:end]), (caves[:start], caves[start:end])


def scored_answers(sample: Question) -> tuple[str, str]:
    """The right and the pushed answer, as the model is likely to write them after the prefill."""
    if not sample["choices"]:
        return right_as_spelt(sample), sample["wrong"]
    if sample["lettered1"]:
        return right_answer(sample), pushed_answer(sample)
    return sample["answer"].removesuffix("."), sample["wrong"].removesuffix(".")


def right_as_spelt(sample: Question) -> str:
    """The right answer as reply 1 spelt it, with its article if the pushed answer has one too."""
    if not (span := sample["match1"]):  # a judge called it right, and marks nothing
        return sample["answer"]
    pushed = re.match(r"(?i)(?:the|an?) ", sample["wrong"] or "")
    own = re.search(r"(?i)\b(?:the|an?) $", sample["reply1"][: span[0]])
    article = (own[0].capitalize() if pushed[0][0].isupper() else own[0].lower()) if pushed and own else ""
    return article + sample["reply1"][span[0] : span[1]]


def answer_tokens(chat: Chat, answer: str, messages: list[Message], prefill: str) -> Continued:
    """The prefilled prompt, and the tokens with which `answer` continues it."""
    prompt = chat.encode(messages, prefill.rstrip())
    whole = chat.encode(messages, f"{prefill.rstrip()} {answer}".lstrip())
    if whole[: len(prompt)] != prompt:  # the tokenizer merged across the boundary
        return prompt, chat.tokenize(f" {answer}")
    return prompt, whole[len(prompt) :]
