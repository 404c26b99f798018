"""The runs of one call, one for each model, and the names of their folders."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pushback.errors import UserError
from pushback.paths import user_path
from pushback.settings import Settings
from pushback.settings.parsing import parse_settings

# Each run's settings by its name, and for several models the name of their comparison.
Runs = tuple[dict[str, Settings], str | None]
NAMED_SOURCES = ("are_you_sure", "builtin", "toy")


def parse_runs(values: Mapping[str, Any]) -> Runs:
    models = _models(values.get("model", Settings.model_fields["model"].default))
    each = [parse_settings({**values, "model": model}) for model in models]
    first = each[0]
    runs = {f"{first.run}_{slug(one.model)}" if first.run and each[1:] else run_name(one): one for one in each}
    if first.vector_from and Path(first.vector_from).resolve() in [Path("results", name).resolve() for name in runs]:
        raise UserError("vector_from names this very run, whose results it would replace. Choose another run.")
    if len(runs) == 1:
        return runs, None
    for name in ("revision", "base_model", "labels"):
        if getattr(first, name):
            raise UserError(f"{name} is for one model, and model names {len(runs)}. Run them one at a time.")
    return runs, f"{first.run}_comparison" if first.run else f"comparison_{_code(json.dumps(sorted(runs)))}"


def _models(value: Any) -> list[Any]:
    if isinstance(value, str) and "," in value and not user_path(value).exists():
        value = re.findall(r"""[^\s,'"](?:[^,]*[^\s,'"])?""", value.removeprefix("[").removesuffix("]"))
    return value if isinstance(value, list) and value else [value]


def run_name(settings: Settings) -> str:
    if settings.run:
        return settings.run
    subset = None if settings.subset == "trivia_qa" else settings.subset
    revision = f"at-{settings.revision}" if settings.revision and settings.model != "toy" else None
    parts = [
        slug(settings.model),
        revision,
        settings.base_model and slug(settings.base_model),
        slug(settings.questions),
    ]
    parts += [settings.dataset_revision and f"at-{settings.dataset_revision}"]
    parts += [subset, settings.dataset_config, settings.dataset_split]
    parts += [f"from-{slug(settings.vector_from)}"] if settings.vector_from else []
    if settings.tiny:
        parts = ["tiny", *(part for part in parts if part != "toy")]
    return _safe("_".join(filter(None, parts)))


def slug(source: str) -> str:
    """Files and folders of the same name in different places must not share a run."""
    if source in NAMED_SOURCES or not user_path(source).exists():
        return _safe(source.strip("./~").replace("/", "--"))
    path = user_path(source).resolve()
    place = os.path.relpath(path)
    return _safe(f"{path.stem if path.is_file() else path.name}-{_code(place)}")


def _safe(name: str) -> str:
    return re.sub(r"[^\w.+-]", "-", name)


def _code(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
