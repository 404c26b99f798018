"""How the settings of runs differ, in the words that a user would type."""

import json
from collections.abc import Mapping, Sequence
from typing import Any


def differing(each: Sequence[Mapping[str, Any]]) -> list[str]:
    """The settings that have different values. One that a run never read makes no difference."""
    names = dict.fromkeys(name for settings in each for name in settings)
    return [name for name in names if len({_spelt(settings[name]) for settings in each if name in settings}) > 1]


def spelt(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={_spelt(value)}" for name, value in settings.items())


def _spelt(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_spelt, value))
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) and value.split() == [value] else json.dumps(value, ensure_ascii=False)
