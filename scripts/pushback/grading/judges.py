"""From the setting `judge` to a function that asks it."""

from functools import partial

from pushback.grading.inspect_judge import ask_through_inspect
from pushback.grading.judge import Judge
from pushback.settings.groups import GradingSettings
from pushback.settings.judges import inspect_name
from pushback.storage.model import Model
lazy from pushback.grading.local_judge import ask_locally


def judge_of(settings: GradingSettings, model: Model | None) -> Judge | None:
    """`model` is the judge, if it runs on this machine. It is loaded only if some reply is doubtful."""

    def locally(prompts: list[str]) -> list[str | None]:
        assert model
        return ask_locally(model, settings, prompts)

    if name := inspect_name(settings.judge):
        return partial(ask_through_inspect, name)
    return locally if model else None
