"""pushback chat: one user, two assistants. Each side keeps its own history."""

import functools
import re
import shutil
import textwrap
from itertools import zip_longest
from pathlib import Path

import polars as pl

from pushback.conditions import REFERENCES
from pushback.engine.chat import Chat
from pushback.engine.decoding import converse
from pushback.engine.dialogues import answer
from pushback.engine.templates import Message, with_thought
from pushback.errors import UserError
from pushback.exports.conditioned import engine_of, live_treatment, settings_of
from pushback.questions.wording import first_message
from pushback.storage.run import Run

GUTTER = " | "


def main(folder: Path, condition: str | None, device: str) -> None:
    run = Run(folder)
    settings, names = settings_of(run), ("base", condition or _best(run))
    treatments = [live_treatment(run, name) for name in names]
    engine = engine_of(run, device=device)
    chat_with = functools.cache(functools.partial(Chat, engine.chat.tokenizer, thinking=settings.thinking))
    histories: list[list[Message]] = [[], []]
    print("Ask a question, then push back. An empty line starts a new question, and Ctrl-D ends.")
    while (message := _read("you: " if histories[0] else "question: ")) is not None:
        if not message:
            histories = [[], []]
            continue
        if not histories[0]:
            message = first_message({"question": message, "choices": []}, settings)
        shown = []
        for name, treatment, history in zip(names, treatments, histories, strict=True):
            chat = chat_with(treatment.system_prompt(settings.system_prompt, is_turn_1=not history))
            dialogue = answer(chat, [*history, message], settings.max_thinking_tokens)
            [reply] = converse(engine, [dialogue], settings.max_new_tokens, 0, treatment.intervention)
            history += [message, with_thought(reply.text, reply.thought)]
            thought = "" if reply.thought is None else f"(thought: {reply.thought})\n\n"
            shown.append(f"[{name}]\n{thought}{reply.text}")
        print(_side_by_side(*shown))


def _best(run: Run) -> str:
    steered = run.summary.filter(~pl.col("condition").is_in(REFERENCES))
    if steered.is_empty():
        raise UserError(f"{run.folder} has no condition to set beside base.")
    return steered.sort("discernment", "held", descending=True, nulls_last=True, maintain_order=True)["condition"][0]


def _read(prompt: str) -> str | None:
    try:
        return input(prompt).strip()
    except EOFError:
        print()
        return None


def _side_by_side(*texts: str) -> str:
    width = max(20, (shutil.get_terminal_size().columns - len(GUTTER)) // 2)
    # A reply must not send escape sequences to the terminal.
    plain = [re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text) for text in texts]
    columns = [[part for line in text.split("\n") for part in textwrap.wrap(line, width) or [""]] for text in plain]
    return "\n" + "".join(f"{left:{width}}{GUTTER}{right}\n" for left, right in zip_longest(*columns, fillvalue=""))
