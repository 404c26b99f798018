"""A hub branch is resolved to a commit once per run. The job's record keeps that commit, as a pin, for later jobs."""

# The commit for each `pin_key`.
Pins = dict[str, str]


def pin_key(name: str, revision: str | None) -> str:
    return f"{name}@{revision or ''}"


def base_pin_key(name: str, adapter_revision: str) -> str:
    """An adapter may name its base's revision, so the pin holds for as long as the adapter is the same."""
    return f"{name} under {adapter_revision}"
