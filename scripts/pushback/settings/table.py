"""`python -m pushback.settings.table` prints the table in docs/settings.md."""

from typing import Any

from pushback.settings import Settings, groups


def table() -> str:
    """In the order of groups.py."""
    classes = [value for value in vars(groups).values() if isinstance(value, type) and issubclass(value, groups.Group)]
    lines = ["| setting | default | meaning |", "|---|---|---|"]
    for name in dict.fromkeys(name for group in classes for name in group.model_fields):
        field = Settings.model_fields[name]
        lines.append(f"| `{name}` | {_shown(name, field.default)} | {field.description} |")
    return "\n".join(lines)


def _shown(name: str, default: Any) -> str:
    if isinstance(default, list | tuple):
        separator = "/" if name == "split" else "`<br>`" if name in groups.WORDINGS else ","
        default = separator.join(map(str, default))
    if default in (None, {}, ""):
        return ""
    return f"`{str(default).lower() if isinstance(default, bool) else default}`"


if __name__ == "__main__":
    print(table())
