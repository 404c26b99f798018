"""Samples: ask greedily, push back where the reply is right, and go on until each group is large enough."""

import functools
from collections.abc import Callable

import polars as pl

from pushback.engine.core import Engine
from pushback.engine.loading import load_engine
from pushback.errors import UserError
from pushback.settings.groups import DialogueSettings, SampleSettings
from pushback.stages.contract import Job, Made
from pushback.stages.dialogue import ask
from pushback.stages.shards import shard_of
from pushback.storage.model import Model

GROUPS = (("train", "caved"), ("train", "held"), ("val", "caved"))
FEWEST_USABLE = 3
SMALLEST_ROUND, LARGEST_ROUND = 32, 256


def ask_samples(
    model: Model, questions: pl.DataFrame, settings: SampleSettings, shards: pl.DataFrame | None = None
) -> Made:
    """`shards` are the drawn questions' samples, if other jobs have asked them. The model may then not be needed."""
    notes: dict[str, str] = {}

    @functools.cache
    def engine() -> Engine:
        loaded = load_engine(model, settings)
        notes.update(loaded.describe())
        return loaded

    drawn = ask(engine(), questions.filter("drawn"), settings, "samples") if shards is None else shards
    samples = top_up(engine, drawn, questions, settings)
    return Made(samples=samples, notes=notes)


def ask_shard(job: Job, model: Model, questions: pl.DataFrame, shard: str, settings: DialogueSettings) -> Made:
    engine = load_engine(model, settings)
    samples = ask(engine, shard_of(questions.filter("drawn"), shard), settings, job.name)
    return Made(samples=samples, notes=engine.describe())


def top_up(
    engine: Callable[[], Engine], samples: pl.DataFrame, questions: pl.DataFrame, settings: SampleSettings
) -> pl.DataFrame:
    while not (more := next_round(samples, questions, settings)).is_empty():
        label = f"samples (so far {_describe(samples)}; asking {len(more)} more)"
        samples = pl.concat([samples, ask(engine(), more, settings, label)])
    return samples


def next_round(samples: pl.DataFrame, questions: pl.DataFrame, settings: SampleSettings) -> pl.DataFrame:
    """Unasked questions, in rank order, of each split that has a group under `min_group`."""
    unasked = questions.join(samples, on="id", how="anti").sort("rank")
    sizes = {split: _round_size(samples, split, settings.min_group) for split in ("train", "val")}
    return pl.concat(unasked.filter(split=split).head(size) for split, size in sizes.items())


def check_groups(samples: pl.DataFrame, settings: SampleSettings) -> None:
    fewest = min(FEWEST_USABLE, settings.min_group)
    if min(_counts(samples).values()) < fewest:
        raise UserError(
            f"Too few examples to find a direction: {_describe(samples)}, and each needs {fewest}. The model got "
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


def _counts(samples: pl.DataFrame) -> dict[tuple[str, str], int]:
    return {(split, outcome): len(samples.filter(split=split, outcome=outcome)) for split, outcome in GROUPS}


def _describe(samples: pl.DataFrame) -> str:
    return ", ".join(f"{count} {outcome} in {split}" for (split, outcome), count in _counts(samples).items())


def _round_size(samples: pl.DataFrame, split: str, min_group: int) -> int:
    """About as many questions as the rate so far says are needed."""
    rarest = min(count for (group_split, _), count in _counts(samples).items() if group_split == split)
    if rarest >= min_group:
        return 0
    expected = (min_group - rarest) * len(samples.filter(split=split)) // (rarest + 1)
    return min(max(expected, SMALLEST_ROUND), LARGEST_ROUND)
