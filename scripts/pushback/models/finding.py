"""From a model's name to a checked `Model`, pinned to a hub commit or to the content of its folder."""

import json
from pathlib import Path
from typing import Any

lazy from safetensors import SafetensorError, safe_open

from pushback.errors import UserError, first_line
from pushback.models.downloads import SMALL_FILES, download
from pushback.models.folders import folder_revision
from pushback.models.kinds import check_quantisation, parameters_in
from pushback.paths import user_path
from pushback.storage.digests import digest_value
from pushback.storage.model import Model
from pushback.storage.pins import Pins, base_pin_key, pin_key

ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
SETTINGS_FILES = ("generation_config.json", "tokenizer.json", "tokenizer_config.json")


def local_digest(name: str, base_model: str | None) -> str:
    """A hash of the model's files and its base's, where they are local folders."""
    config = user_path(name) / ADAPTER_CONFIG
    try:
        base = base_model or (_read_json(config).get("base_model_name_or_path") if config.exists() else None)
    except UserError:  # for the model's job to report
        base = None
    return digest_value([folder_revision(name), base and folder_revision(base)])


def resolve(
    name: str,
    revision: str | None,
    base_model: str | None = None,
    toy_folder: str | None = None,
    pins: Pins | None = None,
) -> Model:
    """A hub revision that is among `pins` is not looked up again. One that is looked up is added to them."""
    pins = {} if pins is None else pins
    model, folder = _found(name, revision, toy_folder or name, pins, pin_key(name, revision))
    if not (folder / ADAPTER_CONFIG).exists():
        if base_model:
            raise UserError(f"base_model is set, but {name} is no adapter: it has no {ADAPTER_CONFIG}.")
        return model
    config = _read_json(folder / ADAPTER_CONFIG)
    base_name = base_model or config.get("base_model_name_or_path")
    advice = "Say where the base is with base_model=ID or base_model=FOLDER."
    # A hub adapter may not name a local folder as its base: the workflow would not notice when that folder changed.
    if not base_name or not (base_model or model.path or not folder_revision(base_name)):
        raise UserError(f"The adapter {name} names no base model on the hub. {advice}")
    try:
        base_revision = None if base_model else config.get("revision")
        key = base_pin_key(base_name, model.revision)
        base, base_folder = _found(base_name, base_revision, base_name, pins, key, is_base=True)
    except UserError as error:
        raise UserError(f"The adapter {name} needs its base, {base_name}. {advice}\n{error}") from error
    if (base_folder / ADAPTER_CONFIG).exists():
        raise UserError(f"The base of the adapter {name} is an adapter too. Merge that one into its own base first.")
    return model.model_copy(update={"parameters": model.parameters + base.parameters, "base": base})


def resolve_judge(name: str, pins: Pins | None = None) -> Model:
    try:
        return resolve(name, None, pins=pins)
    except UserError as error:
        cause = str(error).partition("\n")[0]
        raise UserError(f"judge={name}: {cause}\nIf it is a provider's model, write judge=inspect:{name}.") from error


def _found(
    name: str, revision: str | None, path: str, pins: Pins, key: str, is_base: bool = False
) -> tuple[Model, Path]:
    local = folder_revision(path)
    if not local and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UserError(f"There is no model folder {name}. Give a folder that holds config.json, or a hub id.")
    folder = user_path(path) if local else download(name, pins.get(key, revision), SMALL_FILES)
    config = _read_json_if_any(folder / "config.json")
    check_quantisation(name, config)
    if not is_base:  # an adapter may bring the template
        _check_mistral_template(name, folder)
    if not local:
        folder = download(name, folder.name)
        pins[key] = folder.name
    is_adapter = (folder / ADAPTER_CONFIG).exists()
    weights = list(folder.glob(ADAPTER_WEIGHTS if is_adapter else "model*.safetensors"))
    if not weights or not (is_adapter or (folder / "config.json").exists()):
        inner = sorted(config.parent.name for config in folder.glob("*/*config.json"))
        raise UserError(
            f"The model {name} needs config.json and model*.safetensors, or {ADAPTER_CONFIG} and {ADAPTER_WEIGHTS}. "
            + (f"Did you mean {Path(name, inner[-1])}? " if inner else "")
            + "Pickled weights (.bin) are never loaded, since they can run code: convert them with save_pretrained."
        )
    # transformers passes over a damaged generation_config.json, and with it the stop tokens.
    for file in filter(Path.exists, map(folder.joinpath, SETTINGS_FILES)):
        _read_json(file)
    _check_named_weights(folder, config)
    parameters = sum(parameters_in(tensor_shapes(file), config) for file in weights)
    return Model(name=name, revision=local or folder.name, parameters=parameters, path=path if local else None), folder


def _check_mistral_template(name: str, folder: Path) -> None:
    """Some of Mistral's models leave the chat format to Mistral's own library, which reads tekken.json."""
    if not (folder / "tekken.json").exists() or any(folder.glob("chat_template.*")):
        return
    if not _read_json_if_any(folder / "tokenizer_config.json").get("chat_template"):
        raise UserError(
            f"The model {name} has no chat template, only tekken.json for the library mistral-common. Use a copy "
            "with a tokenizer.json and a chat template."
        )


def _check_named_weights(folder: Path, config: dict[str, Any]) -> None:
    """transformers loads whichever files the index or the config names, pickles included."""
    index = _read_json_if_any(folder / "model.safetensors.index.json")
    for name in filter(None, {config.get("transformers_weights"), *index.get("weight_map", {}).values()}):
        if not (name.endswith(".safetensors") and (folder / name).is_file()):
            raise UserError(
                f"{folder} names the weights {name}, which are missing or not safetensors. Copy or save it again."
            )


def tensor_shapes(file: Path) -> dict[str, list[int]]:
    try:
        with safe_open(file, framework="np") as tensors:
            return {key: tensors.get_slice(key).get_shape() for key in tensors.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise UserError(f"{file} is damaged ({first_line(error)}). Delete it and fetch it again.") from error


def _read_json_if_any(file: Path) -> dict[str, Any]:
    return _read_json(file) if file.exists() else {}


def _read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{file} is damaged ({first_line(error)}). Copy or save it again.") from error
