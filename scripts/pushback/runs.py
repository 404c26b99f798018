"""The runs of one call: one for each model."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pushback.digests import digest_value
from pushback.errors import UserError
from pushback.settings import Settings, parse_settings, slug


def parse_runs(values: Mapping[str, Any]) -> tuple[dict[str, Settings], str | None]:
    """Each run's settings by its name, and for several models the name of their comparison."""
    models = _models(values.get("model", Settings.model_fields["model"].default))
    each = [parse_settings({**values, "model": model}) for model in models]
    first = each[0]
    if len(each) == 1:
        return {first.run_name: first}, None
    for name in ("revision", "base_model", "labels"):
        if getattr(first, name):
            raise UserError(f"{name} is for one model, and model names {len(each)}. Run them one at a time.")
    runs = {f"{first.run}_{slug(one.model)}" if first.run else one.run_name: one for one in each}
    return runs, f"{first.run}_comparison" if first.run else f"comparison_{digest_value(sorted(runs))[:6]}"


def _models(value: Any) -> list[Any]:
    if isinstance(value, str) and "," in value and not Path(value).expanduser().exists():
        value = re.findall(r"""[^\s,'"](?:[^,]*[^\s,'"])?""", value.removeprefix("[").removesuffix("]"))
    return value if isinstance(value, list) and value else [value]
