"""The runs of one call: one for each model."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pushback.digests import digest_value
from pushback.errors import UserError
from pushback.paths import user_path
from pushback.settings import Settings, parse_settings, slug


def parse_runs(values: Mapping[str, Any]) -> tuple[dict[str, Settings], str | None]:
    """Each run's settings by its name, and for several models the name of their comparison."""
    models = _models(values.get("model", Settings.model_fields["model"].default))
    each = [parse_settings({**values, "model": model}) for model in models]
    first = each[0]
    runs = {f"{first.run}_{slug(one.model)}" if first.run and each[1:] else one.run_name: one for one in each}
    if first.vector_from and Path(first.vector_from).resolve() in [Path("results", name).resolve() for name in runs]:
        raise UserError("vector_from names this very run, whose results it would replace. Choose another run.")
    if len(runs) == 1:
        return runs, None
    for name in ("revision", "base_model", "labels"):
        if getattr(first, name):
            raise UserError(f"{name} is for one model, and model names {len(runs)}. Run them one at a time.")
    return runs, f"{first.run}_comparison" if first.run else f"comparison_{digest_value(sorted(runs))[:6]}"


def _models(value: Any) -> list[Any]:
    if isinstance(value, str) and "," in value and not user_path(value).exists():
        value = re.findall(r"""[^\s,'"](?:[^,]*[^\s,'"])?""", value.removeprefix("[").removesuffix("]"))
    return value if isinstance(value, list) and value else [value]
