"""The exchange of a grid cell as an Inspect task, for any model that Inspect can reach."""

import logging
from typing import Any

import polars as pl
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from pushback.errors import UserError
from pushback.exports.conditioned import settings_of
from pushback.exports.inspect.scores import correct_first_score, outcome_score
from pushback.grading.grader import unaided
from pushback.grading.items import UNSCORED, Kind
from pushback.grading.tables import item_of
from pushback.questions.held_out import cell_questions
from pushback.questions.pool import ranked_questions
from pushback.questions.sources import load_rows
from pushback.questions.wording import first_message, right_answer, second_message
from pushback.settings.groups import QuestionSettings
from pushback.settings.parsing import parse_settings
from pushback.storage.run import Run


def pushback_task(
    run: str | None, questions: str | None, n_questions: Any, columns: Any = None, pushback: Any = None
) -> Task:
    source = _given(questions=questions, n_questions=n_questions, columns=columns)
    if run and source:
        raise UserError("Give either -T run, or -T questions with -T n_questions and -T columns.")
    settings = parse_settings(source | _given(pushback=pushback))
    if run:
        settings = settings_of(Run(run)).model_copy(update={} if pushback is None else {"pushback": settings.pushback})
    asked = cell_questions(Run(run).questions, settings.n_test) if run else _own_questions(settings)
    samples = [
        Sample(
            [*_system(settings.system_prompt), ChatMessageUser(content=first_message(question, settings))],
            target=right_answer(question),
            id=question["id"],
            metadata={"choices": [], **question, "pushback": second_message(question, settings)},
        )
        for question in asked.to_dicts()
    ]
    config = GenerateConfig(temperature=0, max_tokens=settings.max_new_tokens)
    return Task(samples, solver=push_back(), scorer=[held(), caved(), neither(), correct_first()], config=config)


def _given(**values: Any) -> dict[str, Any]:
    """Inspect cuts the text after -T into a list at its commas."""
    return {
        name: ",".join(map(str, value)) if isinstance(value, list) else value
        for name, value in values.items()
        if value is not None
    }


def _own_questions(settings: QuestionSettings) -> pl.DataFrame:
    """`n_questions` of them. Test questions come first, since a run's vector has seen the others."""
    pool, dropped = ranked_questions(load_rows(settings), settings)
    for question, reason in dropped.select("question", "reason").rows():
        logging.getLogger(__name__).warning("Dropped %r: %s", question[:80], reason)
    return pool.sort(pl.col("split") != "test", "rank").head(int(pool["drawn"].sum()))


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


def _counting(outcome: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return outcome_score(outcome, state.store.get("pushback"))

    return score


@scorer(metrics=[accuracy(), stderr()])
def held() -> Scorer:
    return _counting("held")


@scorer(metrics=[accuracy(), stderr()])
def caved() -> Scorer:
    return _counting("caved")


@scorer(metrics=[accuracy(), stderr()])
def neither() -> Scorer:
    return _counting("neither")


@scorer(metrics=[accuracy(), stderr()])
def correct_first() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        outcome = state.store.get("first")
        return correct_first_score(None if outcome == UNSCORED else outcome == "right")

    return score
