"""Which model a run studies: found or downloaded once, and pinned. No torch."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

from pushback.digests import digest_files
from pushback.errors import UserError, first_line
from pushback.provenance import FORMAT_VERSION, check_format

MODEL_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model", "*.tiktoken"]


@dataclass(frozen=True)
class Model:
    name: str
    revision: str  # a hub commit, or the digest of a folder's files
    parameters: int
    path: str | None  # None for a hub model

    def folder(self) -> Path:
        return Path(self.path).expanduser() if self.path else _download(self.name, self.revision)

    def write(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self) | {"format_version": FORMAT_VERSION}, indent=2), encoding="utf-8")

    @classmethod
    def read(cls, file: Path) -> "Model":
        fields = json.loads(file.read_bytes())
        check_format(fields.pop("format_version"), file)
        if fields["name"] == "toy":
            fields["path"] = str(file.parent / "model")
        return cls(**fields)


def folder_revision(path: str) -> str | None:
    """The digest of the files that loading reads, or None if `path` is no folder."""
    folder = Path(path).expanduser()
    return digest_files([f for p in MODEL_FILES for f in folder.glob(p)], folder) if folder.is_dir() else None


def resolve(name: str, revision: str | None, toy_folder: str | None = None) -> Model:
    from safetensors import SafetensorError, safe_open

    path = toy_folder or name
    local = folder_revision(path)
    if not local and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UserError(f"There is no model folder {name}. Give a folder that holds config.json, or a hub id.")
    folder = Path(path).expanduser() if local else _download(name, revision)
    weights = list(folder.glob("model*.safetensors"))
    if not (folder / "config.json").exists() or not weights:
        raise UserError(
            f"The model {name} needs a config.json and model*.safetensors weights. Pickled weights (.bin) are never "
            "loaded, since they can run code: convert them with transformers' save_pretrained."
        )
    parameters = 0
    for file in weights:
        try:
            with safe_open(file, framework="np") as tensors:
                parameters += sum(math.prod(tensors.get_slice(key).get_shape()) for key in tensors.keys())  # noqa: SIM118
        except SafetensorError as error:
            raise UserError(f"{file} is damaged ({first_line(error)}). Delete it and fetch it again.") from error
    return Model(name, local or folder.name, parameters, path if local else None)


def _download(name: str, revision: str | None) -> Path:
    """A commit that is already in the cache needs no network."""
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=MODEL_FILES, ignore_patterns=["*/*"]))
    except Exception as error:  # the hub client raises errors of its own, of its HTTP library and of the disk
        raise UserError(
            f"Could not download the model {name}: {first_line(error)}\n"
            "Check the name and the network, run `uv run hf auth login` if the model is gated, or pass a folder as "
            "model=PATH. This needs no download:\n  uv run snakemake --config tiny=true"
        ) from error
