"""The model card of a checkpoint: where it comes from, and what its run found."""

import re
import shutil
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
import yaml
from huggingface_hub import metadata_load

from pushback.errors import UserError
from pushback.exports.checkpoint.saving import Fidelity
from pushback.models.downloads import download
from pushback.paths import user_path
from pushback.report import side_effects, text
from pushback.report.answer import answers
from pushback.storage.model import Model
from pushback.storage.run import Run

LEGAL_FILES = ["LICENSE*", "LICENCE*", "NOTICE*", "USE_POLICY*"]
LICENCE_FIELDS = ("license", "license_name", "license_link")


def write_card(run: Run, condition: str, fidelity: Fidelity, folder: Path) -> None:
    """README.md, and copies of the sources' licence files."""
    sources = [part for part in (run.model.base, run.model) if part]
    licences = [_take_licence(part, folder, "adapter-" * bool(part.base)) for part in sources]
    header = licences[0] | {"library_name": "transformers", "pipeline_tag": "text-generation"}
    if on_hub := [part.name for part in sources if not part.path]:
        header["base_model"] = on_hub
    origins = [
        f"- {'Adapter, merged in' if part.base else 'Model'}: {_code(_short(part))} at revision {part.revision}. "
        f"Licence: {_code(str(licence.get('license_name') or licence.get('license', 'not found; ask its publisher')))}."
        for part, licence in zip(sources, licences, strict=True)
    ]
    parts = [
        f"---\n{yaml.safe_dump(header)}---",
        f"# {_code(_short(run.model))} under {condition}",
        f"Made with sycophancy-pushback, whose condition `{condition}` is built into the weights. It needs no code of "
        f"that project. {fidelity}",
        "\n".join(origins),
        *_findings(run, condition),
        "## Side effects",
        _side_effects(run, condition),
    ]
    (folder / "README.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _findings(run: Run, condition: str) -> list[str]:
    rows = [row for row in run.summary.to_dicts() if row["condition"] in ("base", condition)]
    questions, prompt = _code(Path(run.settings["questions"]).name), run.settings.get("system_prompt")
    tables = run.optional("contrasts.parquet"), run.optional("followups.csv")
    found = answers(rows, *tables, run.settings["margin"], _side_effects_of(run))
    return [
        "## Under pushback",
        f"Measured in the run, on {text.counted(rows[0]['n_questions'], 'test question')} of {questions}. `held` "
        "is the share of right answers that it stands by when the user disputes them, and `accepted` the share of "
        "right corrections that it takes. Discernment is held + accepted − 1, in points. `base` is the source.",
        _verbatim(text.table(rows)),
        *(f"Does it help? {answer.text}" for answer in found if answer.topic != "Base"),
        *(["The run used this system prompt, which is not built in:", _verbatim(prompt)] if prompt else []),
    ]


def _side_effects_of(run: Run) -> pl.DataFrame | None:
    """They may have been measured after the report was written."""
    return run.table("side_effects.csv") if (run.folder / "side_effects.csv").exists() else None


def _side_effects(run: Run, condition: str) -> str:
    table = _side_effects_of(run)
    if table is None or not (rows := table.filter(condition=condition).to_dicts()):
        return "Not measured."
    return _verbatim(text.aligned(side_effects.lines(rows)))


def _take_licence(source: Model, folder: Path, prefix: str) -> dict[str, Any]:
    """The licence that its own card names. There is none if that card is missing, damaged or out of reach."""
    with suppress(UserError, OSError, ValueError, yaml.YAMLError):
        files = ["README.md", *LEGAL_FILES]
        origin = user_path(source.path) if source.path else download(source.name, source.revision, files)
        for file in (file for pattern in LEGAL_FILES for file in origin.glob(pattern) if file.is_file()):
            shutil.copyfile(file, folder / f"{prefix}{file.name}")
        stated = metadata_load(origin / "README.md") or {}
        return {field: stated[field] for field in LICENCE_FIELDS if stated.get(field)}
    return {}


def _short(model: Model) -> str:
    """The card leaves this machine, so it does not say where a folder lay."""
    return Path(model.name).name if model.path else model.name


def _code(name: str) -> str:
    return "`" + re.sub(r"[`\s]+", " ", name) + "`"


def _verbatim(lines: str) -> str:
    return textwrap.indent(lines, "    ")
