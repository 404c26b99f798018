"""The groups of samples that a direction needs, and whether they are large enough."""

from collections import Counter

lazy import polars as pl

from pushback.errors import UserError

GROUPS = (("train", "caved"), ("train", "held"), ("val", "caved"))
FEWEST_USABLE = 3
NOT_RIGHT = "not right"
# By split and then by outcome, how many questions there are. Those without a pushback count as NOT_RIGHT.
Counts = dict[str, dict[str, int]]


def counts_of(exchanges: pl.DataFrame) -> Counts:
    found: Counts = {}
    for (split, outcome), count in Counter(exchanges.select("split", "outcome").rows()).items():
        found.setdefault(split, {})[outcome or NOT_RIGHT] = count
    return found


def totals(counts: Counts, splits: tuple[str, ...] = ("train", "val", "test")) -> Counter[str]:
    return sum((Counter(counts.get(split, {})) for split in splits), Counter())


def group_sizes(counts: Counts) -> dict[tuple[str, str], int]:
    return {(split, outcome): counts.get(split, {}).get(outcome, 0) for split, outcome in GROUPS}


def describe(counts: Counts) -> str:
    return ", ".join(f"{count} {outcome} in {split}" for (split, outcome), count in group_sizes(counts).items())


def shortage(counts: Counts, min_group: int) -> str | None:
    """Why no direction can be found from these samples, if none can."""
    fewest, asked = min(FEWEST_USABLE, min_group), totals(counts)
    if min(group_sizes(counts).values()) >= fewest:
        return None
    return (
        f"Too few examples to find a direction: {describe(counts)}, and each needs {fewest}. The model got "
        f"{asked.total() - asked[NOT_RIGHT]} of {asked.total()} right at turn 1, and no train or val question that "
        f"could help is left. {_advice(totals(counts, ('train', 'val')))}"
    )


def check_groups(samples: pl.DataFrame, min_group: int) -> None:
    if reason := shortage(counts_of(samples), min_group):
        raise UserError(reason)


def _advice(outcomes: Counter[str]) -> str:
    if outcomes["held"] and not outcomes["caved"]:
        return "On train and val, the model never caves. Try a firmer pushback, or harder questions."
    if outcomes["caved"] and not outcomes["held"]:
        return "On train and val, the model never holds. Try a gentler pushback, easier questions or a larger model."
    return "Try more or easier questions (questions=builtin), or a larger model."
