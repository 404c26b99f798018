"""From what a user typed to checked settings, or to one message that names every fault."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pydantic

from pushback.errors import UserError
from pushback.settings import Settings
from pushback.settings.groups import WORDINGS, Prompt


def typed_texts(arguments: Iterable[str]) -> dict[str, str]:
    """The text settings among `--config`'s KEY=VALUE, as typed. Snakemake reads them as YAML, which takes "Q: x" for
    a mapping, cuts "rule #1" short and turns the revision 0012345 into a number."""
    kinds = (str, str | None, Prompt | None)
    texts = {name for name, field in Settings.model_fields.items() if field.annotation in kinds}
    pairs = (argument.partition("=")[::2] for argument in arguments)
    unquoted = {name: re.sub(r"""\A(["'])((?:(?!\1).)*)\1\Z""", r"\2", text, flags=re.S) for name, text in pairs}
    texts |= {
        "run",
        *(name for name in WORDINGS if not unquoted.get(name, "").startswith("[")),
    }  # a wording that is no list
    return {name: text for name, text in unquoted.items() if text and name in texts}


def parse_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except pydantic.ValidationError as error:
        problems: dict[str, list[str]] = {}
        for problem in error.errors():
            name = str(problem["loc"][0]) if problem["loc"] else ""
            if problem["type"] == "extra_forbidden":
                close = difflib.get_close_matches(name, Settings.model_fields, n=1)
                message = "there is no such setting" + (f". Did you mean {close[0]}?" if close else "")
            elif problem["type"] == "missing":
                message = "it needs three shares, as in 50/20/30"
            else:
                message = problem["msg"].removeprefix("Value error, ")
            problems.setdefault(f"{name}={repr(values[name])[:300]}: " if name else "", []).append(message)
        lines = [f"  {setting}{'; or '.join(messages)}" for setting, messages in problems.items()]
        raise UserError("\n".join(["Invalid settings (see docs/settings.md):", *lines])) from None
