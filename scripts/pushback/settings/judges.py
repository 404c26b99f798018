"""What the setting `judge` names."""

INSPECT = "inspect:"


def inspect_name(judge: str) -> str | None:
    """The prefix is needed because openai/... and google/... are names on the hub too, and only this one sends replies
    off the machine."""
    return judge.removeprefix(INSPECT) if judge.startswith(INSPECT) else None


def is_local_model(judge: str) -> bool:
    return judge not in ("auto", "rules") and not judge.startswith(INSPECT)
