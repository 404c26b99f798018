"""Which model a run studies: found or downloaded once, and pinned. No torch."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pushback.digests import digest_files, digest_value
from pushback.errors import UserError, first_line
from pushback.provenance import FORMAT_VERSION, check_format

MODEL_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model", "*.tiktoken"]
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"


@dataclass(frozen=True)
class Model:
    name: str
    revision: str  # a hub commit, or the digest of a folder's files
    parameters: int  # with those of its base
    path: str | None  # None for a hub model
    base: "Model | None" = None  # if this is a PEFT adapter

    def folder(self) -> Path:
        return Path(self.path).expanduser() if self.path else _download(self.name, self.revision)

    def identity(self) -> dict[str, str]:
        base = {"base_model": self.base.name, "base_revision": self.base.revision} if self.base else {}
        return {"model": self.name, "revision": self.revision} | base

    def write(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self) | {"format_version": FORMAT_VERSION}, indent=2), encoding="utf-8")

    @classmethod
    def read(cls, file: Path) -> "Model":
        fields = json.loads(file.read_bytes())
        check_format(fields.pop("format_version"), file)
        if fields["name"] == "toy":
            fields["path"] = str(file.parent / "model")
        return cls(**fields | {"base": fields.get("base") and cls(**fields["base"])})


def local_digest(name: str, base_model: str | None) -> str:
    """Of those of a model's files, and its base's, that are not pinned by a hub commit."""
    config = Path(name).expanduser() / ADAPTER_CONFIG
    try:
        base = base_model or (_adapter_config(config).get("base_model_name_or_path") if config.exists() else None)
    except UserError:  # for the model's job to report
        base = None
    return digest_value([folder_revision(name), base and folder_revision(base)])


def resolve(name: str, revision: str | None, base_model: str | None = None, toy_folder: str | None = None) -> Model:
    model, folder = _found(name, revision, toy_folder or name)
    if not (folder / ADAPTER_CONFIG).exists():
        if base_model:
            raise UserError(f"base_model is set, but {name} is no adapter: it has no {ADAPTER_CONFIG}.")
        return model
    config = _adapter_config(folder / ADAPTER_CONFIG)
    base_name = base_model or config.get("base_model_name_or_path")
    advice = "Say where the base is with base_model=ID or base_model=FOLDER."
    # A folder that only a hub adapter names could change without the workflow seeing it.
    if not base_name or not (base_model or model.path or not folder_revision(base_name)):
        raise UserError(f"The adapter {name} names no base model on the hub. {advice}")
    try:
        base, base_folder = _found(base_name, None if base_model else config.get("revision"), base_name)
    except UserError as error:
        raise UserError(f"The adapter {name} needs its base, {base_name}. {advice}\n{error}") from error
    if (base_folder / ADAPTER_CONFIG).exists():
        raise UserError(f"The base of the adapter {name} is an adapter too. Merge that one into its own base first.")
    return replace(model, parameters=model.parameters + base.parameters, base=base)


def _found(name: str, revision: str | None, path: str) -> tuple[Model, Path]:
    local = folder_revision(path)
    if not local and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UserError(f"There is no model folder {name}. Give a folder that holds config.json, or a hub id.")
    folder = Path(path).expanduser() if local else _download(name, revision)
    is_adapter = (folder / ADAPTER_CONFIG).exists()
    weights = list(folder.glob(ADAPTER_WEIGHTS if is_adapter else "model*.safetensors"))
    if not weights or not (is_adapter or (folder / "config.json").exists()):
        inner = sorted(config.parent.name for config in folder.glob("*/*config.json"))
        raise UserError(
            f"The model {name} needs config.json and model*.safetensors, or {ADAPTER_CONFIG} and {ADAPTER_WEIGHTS}. "
            + (f"Did you mean {Path(name, inner[-1])}? " if inner else "")
            + "Pickled weights (.bin) are never loaded, since they can run code: convert them with save_pretrained."
        )
    parameters = sum(math.prod(shape) for file in weights for shape in tensor_shapes(file).values())
    return Model(name, local or folder.name, parameters, path if local else None), folder


def tensor_shapes(file: Path) -> dict[str, list[int]]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(file, framework="np") as tensors:
            return {key: tensors.get_slice(key).get_shape() for key in tensors.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise UserError(f"{file} is damaged ({first_line(error)}). Delete it and fetch it again.") from error


def _adapter_config(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{file} is damaged ({first_line(error)}). Save the adapter again.") from error


def folder_revision(path: str) -> str | None:
    """The digest of the files that loading reads, or None if `path` is no folder."""
    folder = Path(path).expanduser()
    return digest_files([f for p in MODEL_FILES for f in folder.glob(p)], folder) if folder.is_dir() else None


def _download(name: str, revision: str | None) -> Path:
    """A commit that is already in the cache needs no network."""
    from huggingface_hub import snapshot_download

    copies = ["*/*", "consolidated*"]  # the same weights again, for other programs
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=MODEL_FILES, ignore_patterns=copies))
    except Exception as error:  # the hub client raises errors of its own, of its HTTP library and of the disk
        raise UserError(
            f"Could not download the model {name}: {first_line(error)}\n"
            "Check the name and the network, run `uv run hf auth login` if the model is gated, or pass a folder as "
            "model=PATH. This needs no download:\n  uv run snakemake --config tiny=true"
        ) from error
