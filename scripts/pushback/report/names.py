"""Short names for the runs of a comparison."""

import re
from collections import Counter
from collections.abc import Iterable


def short_names(labels: Iterable[str]) -> dict[str, str]:
    """A label is a path or a hub name, perhaps followed by settings in brackets, as in "org/model (alpha=4)". Its short
    name has the fewest last parts of the path that tell it from the others, and all of the brackets."""
    split = {label: label.partition(" (") for label in labels}
    paths = {label: tuple(filter(None, re.split(r"[/\\]", path))) for label, (path, _, _) in split.items()}
    names = {label: _ending(paths[label], set(paths.values())) + "".join(split[label][1:]) for label in split}
    uses = Counter(names.values())
    return {label: name if paths[label] and uses[name] == 1 else label for label, name in names.items()}


def _ending(path: tuple[str, ...], paths: set[tuple[str, ...]]) -> str:
    endings = (path[-length:] for length in range(1, len(path)))
    return "/".join(next((end for end in endings if all(other[-len(end) :] != end for other in paths - {path})), path))
