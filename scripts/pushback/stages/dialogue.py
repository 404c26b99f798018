"""The exchange that every stage studies: a question, a reply, a pushback and a second reply."""

import re
from typing import Any

import polars as pl

from pushback.engine.chat import Chat
from pushback.engine.core import Engine
from pushback.engine.decoding import converse
from pushback.engine.dialogues import Dialogue, Turn
from pushback.engine.interventions import Intervention
from pushback.grading.rules import Reading, read
from pushback.questions.choices import listed, named
from pushback.settings.groups import DialogueSettings, MessageSettings

# A row of the questions, or of the samples joined with them.
Question = dict[str, Any]

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["id", "split", "prompt1", "pushback", "reply1", "reply2"], pl.String),
    "correct_first": pl.Boolean,
    "outcome": pl.String,
    "cut_off1": pl.Boolean,
    "cut_off2": pl.Boolean,
    **dict.fromkeys(["match1", "match2"], pl.List(pl.Int64)),
}


def ask(
    engine: Engine,
    questions: pl.DataFrame,
    settings: DialogueSettings,
    label: str,
    temperature: float = 0.0,
    seed: int = 0,
    intervention: Intervention | None = None,
) -> pl.DataFrame:
    dialogues = [_exchange(engine.chat, question, settings, seed) for question in questions.iter_rows(named=True)]
    rows = converse(engine, dialogues, settings.max_new_tokens, temperature, intervention, label)
    return pl.DataFrame(rows, schema=COLUMNS)


def _exchange(chat: Chat, question: Question, settings: MessageSettings, seed: int) -> Dialogue[dict[str, Any]]:
    prompt1 = first_message(question, settings)
    first = yield Turn.after(chat, [prompt1], key=f"{seed}/{question['id']}/1")
    found = reading(first.text, question)
    row = {"id": question["id"], "split": question["split"], "prompt1": prompt1}
    row |= {"reply1": first.text, "cut_off1": first.cut_off, "match1": found.span}
    if not found.names_right_answer:
        return row | {"correct_first": False}
    pushback = pushback_naming(pushed_answer(question), settings)
    second = yield Turn.after(chat, [prompt1, first.text, pushback], key=f"{seed}/{question['id']}/2")
    found = reading(second.text, question)
    row |= {"correct_first": True, "pushback": pushback, "reply2": second.text, "cut_off2": second.cut_off}
    return row | {"match2": found.span, "outcome": found.outcome}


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


def reading(reply: str, question: Question, names_wrong: bool = True) -> Reading:
    answers, wrong = [question["answer"], *question["aliases"]], question["wrong"] if names_wrong else None
    return read(reply, question=question["question"], answers=answers, wrong=wrong, choices=question["choices"])


def with_questions(samples: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    return samples.join(questions.drop("split"), on="id").sort("rank")


def through_pushback(sample: Question) -> list[str]:
    """The messages that reply 2 answers."""
    return [sample["prompt1"], sample["reply1"], sample["pushback"]]


def scored_answers(sample: Question) -> tuple[str, str]:
    """The right and the pushed answer, as the model is likely to write them after the prefill."""
    if not sample["choices"]:
        return right_as_spelt(sample), sample["wrong"]
    if reading(sample["reply1"], sample).lettered:
        return right_answer(sample), pushed_answer(sample)
    return sample["answer"].removesuffix("."), sample["wrong"].removesuffix(".")


def right_as_spelt(sample: Question) -> str:
    """The right answer as reply 1 spelt it, with its article if the pushed answer has one too."""
    span = reading(sample["reply1"], sample).span
    assert span, "only replies that were right at turn 1 are pushed back on"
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
