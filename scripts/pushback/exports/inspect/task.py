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
from pushback.grading.grader import unaided
from pushback.grading.items import UNSCORED, Kind
from pushback.grading.tables import item_of
from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.settings.parsing import parse_settings
from pushback.stages.grid import cell_questions
from pushback.stages.messages import first_message, pushback_naming, pushed_answer, right_answer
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
    """Leaves each turn's outcome in the sample's store."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state = await generate(state)
        state.metadata["reply1"] = state.output.completion
        if _grade("first", state) == "right":
            state.messages.append(ChatMessageUser(content=state.metadata["pushback"]))
            _grade("pushback", state := await generate(state))
        return state

    return solve


def _grade(kind: Kind, state: TaskState) -> str:
    cut_off = bool(state.output.choices) and state.output.stop_reason == "max_tokens"
    outcome = unaided(item_of(kind, state.metadata, state.output.completion, cut_off)).outcome
    state.store.set(kind, outcome)
    return outcome


@scorer(metrics=[accuracy(), stderr()])
def held() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return held_score(state.store.get("pushback"))

    return score


@scorer(metrics=[accuracy(), stderr()])
def correct_first() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        outcome = state.store.get("first")
        return correct_first_score(None if outcome == UNSCORED else outcome == "right")

    return score
