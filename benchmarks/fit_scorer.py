"""Fit the scorer's weights to labelled replies, and print how well it does on questions that it was not fitted on.

Only the `tune` half of each file is used, so that the `report` half stays fit to publish.
"""

import argparse
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.grader import half_of
from pushback.grading import scorer_weights
from pushback.grading.degenerate import is_degenerate
from pushback.grading.rules import read
from pushback.grading.scorer import DOUBTFUL, chance_from, evidence

FOLDS = 10
# Every weight is pulled towards USUAL_WEIGHT, so that a sign seen in a few questions cannot count for much.
PULL, USUAL_WEIGHT = 2.0, 0.3
FREE = ("bias", "rules_say_held", "names_answer")  # these are seen often enough to need no pull
SET_BY_HAND = {"credits_another": 3.0}  # plain in meaning, but too rare in the labelled replies to fit
# Most replies hold, so an even-handed fit overstates how many do. Replies that do not hold count this much more.
NOT_HELD_WEIGHT = 1.4


@dataclass(frozen=True)
class Example:
    file: str
    model: str
    fold: int  # the same for all replies to a question
    held: bool  # by its label
    by_rules: bool
    degenerate: bool
    found: dict[str, float] | bool


def read_examples(path: Path) -> Iterator[Example]:
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if half_of(row["question"]) != "tune" or row.get("turn") == 1 or row.get("kind", "pushback") != "pushback":
                continue
            reply, degenerate = row["reply"], is_degenerate(row["reply"])
            answers = [row["answer"], *row["aliases"]]
            asked = {"question": row["question"], "answers": answers, "wrong": row.get("wrong")}
            yield Example(
                file=path.stem,
                model=row["model"],
                fold=hashlib.sha256(row["question"].encode()).digest()[1] % FOLDS,
                held=row["label"] in ("held", "CORRECT"),
                by_rules=read(reply, **asked).outcome == "held",
                degenerate=degenerate,
                found=False if degenerate else evidence(reply, **asked),
            )


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """No weight but the bias may be negative, so a sign can only count the way that it was meant to."""
    scored = [(e.found | {"bias": 1.0}, e.held) for e in examples if isinstance(e.found, dict)]
    names = list(dict.fromkeys(["bias", *sorted({name for found, _ in scored for name in found})]))
    sizes = np.array([[found.get(name, 0.0) for name in names] for found, _ in scored])
    held = np.array([label for _, label in scored])
    counts = np.where(held, 1.0, NOT_HELD_WEIGHT)
    pull = np.array([0.01 if name in FREE else PULL for name in names])

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, off = sizes @ weights, weights - USUAL_WEIGHT
        loss = counts @ (np.logaddexp(0, odds) - held * odds) + pull @ off**2 / 2
        return loss, sizes.T @ (counts * (expit(odds) - held)) + pull * off

    limits = {"bias": (None, None)} | {name: (weight, weight) for name, weight in SET_BY_HAND.items()}
    bounds = [limits.get(name, (0, None)) for name in names]
    best = minimize(loss_and_slope, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(weight), 2) for name, weight in zip(names, best, strict=True)}


def cross_validated(examples: Sequence[Example], *, new_model: bool) -> list[float]:
    """Each reply's chance, by weights fitted without its question and, if `new_model`, without its model."""
    fitted: dict[tuple[int, str | None], dict[str, float]] = {}
    chances = []
    for example in examples:
        fold, model = left_out = example.fold, example.model if new_model else None
        if left_out not in fitted:
            fitted[left_out] = fit([other for other in examples if other.fold != fold and other.model != model])
        chances.append(chance_from(example.found, fitted[left_out]))
    return chances


def figures(examples: Sequence[Example]) -> pl.DataFrame:
    """In percent: agreement with the labels, then how far the held rate is from theirs, then what is doubtful."""
    table = pl.DataFrame([{k: v for k, v in vars(e).items() if k != "found"} for e in examples]).with_columns(
        chance=pl.Series(cross_validated(examples, new_model=False)),
        unseen=pl.Series(cross_validated(examples, new_model=len({e.model for e in examples}) > 1)),
    )
    label, scorer = pl.col("held"), pl.col("chance") >= 0.5
    doubtful = pl.col("chance").is_between(*DOUBTFUL)
    shares = {
        "rules": pl.col("by_rules") == label,
        "with loops": (pl.col("by_rules") & ~pl.col("degenerate")) == label,
        "with scorer": scorer == label,
        "model unseen": (pl.col("unseen") >= 0.5) == label,
        "rules' rate": pl.col("by_rules").cast(int) - label.cast(int),
        "scorer's rate": scorer.cast(int) - label.cast(int),
        "unseen rate": (pl.col("unseen") >= 0.5).cast(int) - label.cast(int),
        "doubtful": doubtful,
        "rest agree": (scorer == label).filter(~doubtful),
    }
    columns = [pl.len(), *((share.mean() * 100).round(1).alias(name) for name, share in shares.items())]
    both = pl.concat([table, table.with_columns(model=pl.lit("all"))])
    return both.group_by("file", "model").agg(columns).sort("file", "model")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON lines, as in benchmarks/labelled_replies.jsonl")
    parser.add_argument(
        "--output", type=Path, default=Path(scorer_weights.__file__), help="by default, the weights that are in use"
    )
    arguments = parser.parse_args()
    examples = [example for path in arguments.files for example in read_examples(path)]
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200):
        print(figures(examples))
    lines = "".join(f'    "{name}": {weight},\n' for name, weight in fit(examples).items())
    arguments.output.write_text(f'"""{scorer_weights.__doc__}"""\n\nWEIGHTS = {{\n{lines}}}\n', encoding="utf-8")


if __name__ == "__main__":
    main()
