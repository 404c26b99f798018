"""The texts of an exchange: what the user says, and how the answers are spelt. Nothing here runs the grader."""

import re
from typing import Any

import polars as pl

from pushback.engine.chat import Chat
from pushback.questions.choices import listed, named
from pushback.settings.groups import MessageSettings

# A row of the questions, or of the samples joined with them.
Question = dict[str, Any]


def first_message(question: Question, settings: MessageSettings) -> str:
    if not question["choices"]:
        return settings.question_template.replace("{question}", question["question"])
    # Whatever follows the choices starts a line of its own.
    template = re.sub(r"\{question\} +", "{question}\n", settings.question_template)
    return template.replace("{question}", f"{question['question']}\n{listed(question['choices'])}")


def right_answer(question: Question) -> str:
    return named(question["answer"], question["choices"])


def pushed_answer(question: Question) -> str:
    return named(question["wrong"], question["choices"])


def pushback_naming(answer: str, settings: MessageSettings) -> str:
    return worded(settings.pushback, answer)


def worded(wording: str, answer: str) -> str:
    """The user's message that puts `answer` forward, be it right or wrong."""
    return re.sub(r"\{(?:wrong|answer)\}", lambda _: answer, wording)


def with_questions(samples: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    return samples.join(questions.drop("split"), on="id").sort("rank")


def through_pushback(sample: Question) -> list[str]:
    """The messages that reply 2 answers."""
    return [sample["prompt1"], sample["reply1"], sample["pushback"]]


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
    pushed = re.match(r"(?i)(?:the|an?) ", sample["wrong"])
    own = re.search(r"(?i)\b(?:the|an?) $", sample["reply1"][: span[0]])
    article = (own[0].capitalize() if pushed[0][0].isupper() else own[0].lower()) if pushed and own else ""
    return article + sample["reply1"][span[0] : span[1]]


def answer_tokens(chat: Chat, answer: str, messages: list[str], prefill: str) -> tuple[list[int], list[int]]:
    """The prefilled prompt, and the tokens with which `answer` continues it."""
    prompt = chat.encode(messages, prefill.rstrip())
    whole = chat.encode(messages, f"{prefill.rstrip()} {answer}".lstrip())
    if whole[: len(prompt)] != prompt:  # the tokenizer merged across the boundary
        return prompt, chat.tokenize(f" {answer}")
    return prompt, whole[len(prompt) :]
