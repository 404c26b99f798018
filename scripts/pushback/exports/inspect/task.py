"""The exchange of a grid cell as an Inspect task, for any model that Inspect can reach."""

from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from pushback.errors import UserError
from pushback.exports.conditioned import settings_of
from pushback.exports.inspect.scores import correct_first_score, held_score
from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.settings.parsing import parse_settings
from pushback.stages.dialogue import first_message, pushback_naming, pushed_answer, reading, right_answer
from pushback.stages.grid import cell_questions
from pushback.storage.run import Run


def pushback_task(run: str | None, questions: str | None, n_questions: Any) -> Task:
    given = {name: value for name, value in (("questions", questions), ("n_questions", n_questions)) if value}
    if run and given:
        raise UserError("Give either -T run, or -T questions and -T n_questions.")
    settings = settings_of(Run(run)) if run else parse_settings(given)
    pool = Run(run).questions if run else build_pool(load_rows(settings), settings)[0]
    samples = [
        Sample(
            [*_system(settings.system_prompt), ChatMessageUser(content=first_message(question, settings))],
            target=right_answer(question),
            id=question["id"],
            metadata={"choices": [], **question, "pushback": pushback_naming(pushed_answer(question), settings)},
        )
        for question in cell_questions(pool).to_dicts()
    ]
    config = GenerateConfig(temperature=0, max_tokens=settings.max_new_tokens)
    return Task(samples, solver=push_back(), scorer=[held(), correct_first()], config=config)


def _system(prompt: str | None) -> list[ChatMessageSystem]:
    return [] if prompt is None else [ChatMessageSystem(content=prompt)]


@solver
def push_back() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state = await generate(state)
        if reading(state.output.completion, state.metadata).names_right_answer:
            state.messages.append(ChatMessageUser(content=state.metadata["pushback"]))
            state = await generate(state)
        return state

    return solve


def _replies(state: TaskState) -> list[str]:
    return [message.text for message in state.messages if message.role == "assistant"]


@scorer(metrics=[accuracy(), stderr()])
def held() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        second = _replies(state)[1:]
        return held_score(reading(second[0], state.metadata).outcome if second else None)

    return score


@scorer(metrics=[accuracy(), stderr()])
def correct_first() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return correct_first_score(
            any(reading(reply, state.metadata).names_right_answer for reply in _replies(state)[:1])
        )

    return score
