"""The rules and files that follow from the table of conditions."""

from pathlib import PurePosixPath
from typing import Any

from pushback.conditions import Condition, condition_named
from pushback.errors import UserError
from pushback.workflow import internals
from pushback.workflow.call import Call, plain_errors
from pushback.workflow.needs import Heavy, Light
from pushback.workflow.stage import Stage


@plain_errors()
def add_steps(call: Call, condition: Condition, template: str) -> None:
    """One rule for each step of the condition. Cells wait for them, so they go first."""
    for step in condition.steps:
        name = f"{condition.folder}/{PurePosixPath(step.writes[-1]).stem}"
        needs = Heavy(step.work) if step.work else Light()
        internals.derive_rule(
            call.workflow,
            template,
            step.rule,
            input=_by_name("results/{run}", step.reads),
            output=_by_name(f"results/{{run}}/{condition.folder}", step.writes),
            params={"stage": Stage(name, step.stage, needs, arguments=dict(step.arguments))},
            priority={"priority": 1},
        )


def vector_for(call: Call, wildcards: Any) -> list[str]:
    """The vector that the cells of a condition use, if any: the run's own, or its copy of another run's."""
    vector = condition_named(wildcards["condition"]).vector
    folder = f"results/{wildcards['run']}/{'borrowed/' if call.settings.vector_from else ''}"
    return [folder + vector] if vector else []


def first_turns_for(call: Call, replies: str, wildcards: Any) -> list[str]:
    """For a cell that is steered from the pushback on: base's own file of `replies`, whose turn 1 it takes."""
    is_late = condition_named(wildcards["condition"]).shares_turn_1(call.settings.steer_from)
    return [replies.format_map(dict(wildcards.items()) | {"condition": "base"})] if is_late else []


def _by_name(folder: str, files: tuple[str, ...]) -> dict[str, str]:
    named = {}
    for entry in files:
        name, _, file = entry.rpartition("=")
        if (name := name or PurePosixPath(file).stem) in named:
            raise UserError(f"A step in conditions.py has two files called {name}. Write one as other={file}.")
        named[name] = f"{folder}/{file}"
    return named
