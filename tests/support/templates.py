"""Real chat templates, from those that the trl package ships, on a tokenizer that knows their control tokens."""

import re
from importlib.metadata import distribution

from pushback.engine.chat import Chat
from support.checkout import ROOT
from support.small_models import small_chat

FILES = [*distribution("trl").locate_file("trl/chat_templates").glob("*.jinja"), *ROOT.glob("tests/engine/templates/*")]
TEMPLATES = {file.stem: file for file in sorted(FILES) if not file.stem.endswith("_training")}


def chat_of(name, system_prompt=None, thinking=False):
    tokenizer = small_chat().tokenizer
    tokenizer.chat_template = TEMPLATES[name].read_text(encoding="utf-8")
    controls = set(re.findall(r"<\|\w+\|>|</?think>", tokenizer.chat_template))
    tokenizer.add_special_tokens({"bos_token": "<s>"})
    tokenizer.add_tokens(sorted(controls), special_tokens=True)
    return Chat(tokenizer, system_prompt, thinking)
