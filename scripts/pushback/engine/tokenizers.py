"""A model's tokenizer and chat template, without its weights."""

import json
from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoTokenizer

from pushback.engine.chat import Chat
from pushback.errors import UserError, first_line
from pushback.models.folders import folders_of
from pushback.settings.groups import TemplateSettings
from pushback.storage.model import Model

VOCABULARY_FILES = ("tokenizer.json", "tokenizer.model", "vocab.json")


def load_chat(model: Model, settings: TemplateSettings) -> Chat:
    folders = folders_of(model)
    try:
        tokenizer = _tokenizer(folders)
    except UserError:
        raise
    except Exception as error:  # a damaged file can make transformers raise anything
        raise UserError(
            f"Could not load the config or the tokenizer of {model.name}: {first_line(error)}\n"
            "Check that transformers can load them without trust_remote_code, or copy or save it again."
        ) from error
    return Chat(tokenizer, settings.system_prompt, settings.thinking)


def _tokenizer(folders: list[Path]) -> Any:
    """An adapter's own vocabulary and chat template come before its base's, each on its own."""
    folder = next((f for f in folders if any((f / name).exists() for name in VOCABULARY_FILES)), folders[-1])
    config = AutoConfig.from_pretrained(folders[-1], trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(folder, config=config, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 3:
        raise UserError(f"{folder} holds no tokenizer. Save it there with tokenizer.save_pretrained.")
    tokenizer.chat_template = next(filter(None, map(_chat_template, folders)), tokenizer.chat_template)
    return tokenizer


def _chat_template(folder: Path) -> str | dict[str, str] | None:
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text(encoding="utf-8")
    for file in (folder / "tokenizer_config.json", folder / "chat_template.json"):
        if file.exists() and (template := json.loads(file.read_bytes()).get("chat_template")):
            return {t["name"]: t["template"] for t in template} if isinstance(template, list) else template
    return None
