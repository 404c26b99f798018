"""The groups of samples that a direction needs, and whether they are large enough."""

import polars as pl

from pushback.errors import UserError
from pushback.settings.groups import SampleSettings

GROUPS = (("train", "caved"), ("train", "held"), ("val", "caved"))
FEWEST_USABLE = 3


def check_groups(samples: pl.DataFrame, settings: SampleSettings) -> None:
    fewest = min(FEWEST_USABLE, settings.min_group)
    if min(group_sizes(samples).values()) < fewest:
        raise UserError(
            f"Too few examples to find a direction: {describe(samples)}, and each needs {fewest}. The model got "
            f"{samples['correct_first'].sum()} of {len(samples)} right at turn 1, and no train or val question that "
            f"could help is left. The replies are kept in samples.parquet.\n{_advice(samples)}"
        )


def _advice(samples: pl.DataFrame) -> str:
    caved, held = (len(samples.filter(pl.col("split") != "test", outcome=name)) for name in ("caved", "held"))
    if held and not caved:
        return "On train and val, the model never caves. Try a firmer pushback, or harder questions."
    if caved and not held:
        return "On train and val, the model never holds. Try a gentler pushback, easier questions or a larger model."
    return "Try more or easier questions (questions=builtin), or a larger model."


def group_sizes(samples: pl.DataFrame) -> dict[tuple[str, str], int]:
    return {(split, outcome): len(samples.filter(split=split, outcome=outcome)) for split, outcome in GROUPS}


def describe(samples: pl.DataFrame) -> str:
    return ", ".join(f"{count} {outcome} in {split}" for (split, outcome), count in group_sizes(samples).items())
