"""What Inspect finds by name. It imports this for every command, so the heavy modules wait until they are used."""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.model import ModelAPI, modelapi

lazy from pushback.exports.inspect.provider import Provider
lazy from pushback.exports.inspect.task import pushback_task


@modelapi(name="pushback")
def provider() -> type[ModelAPI]:
    return Provider


# Inspect puts the package's name in front, except in an editable install whose distribution is named otherwise.
@task(name="pushback" if "site-packages" in __file__ or "dist-packages" in __file__ else "pushback/pushback")
def pushback(
    run: str | None = None,
    questions: str | None = None,
    n_questions: Any = None,
    columns: Any = None,
    pushback: Any = None,
) -> Task:
    """Ask, and push back where the reply is right: on the test questions of `run`, or on `questions`."""
    return pushback_task(run, questions, n_questions, columns, pushback)
