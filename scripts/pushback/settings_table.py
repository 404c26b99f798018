"""`python -m pushback.settings_table` prints the table in docs/settings.md."""

from pushback.settings import WORDINGS, Settings


def table() -> str:
    lines = ["| setting | default | meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        default = field.default
        if isinstance(default, list | tuple):
            default = ("/" if name == "split" else "`<br>`" if name in WORDINGS else ",").join(map(str, default))
        shown = (
            "" if default in (None, {}, "") else f"`{str(default).lower() if isinstance(default, bool) else default}`"
        )
        lines.append(f"| `{name}` | {shown} | {field.description} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
