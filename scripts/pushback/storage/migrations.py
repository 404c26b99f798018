"""Files that earlier releases stored, brought to today's shape as they are loaded. The files themselves stay as they
are. No other module knows about earlier shapes.

Tables and records have only gained columns and settings, so their migrations check what a file lacks, not its version.
"""

import json
from pathlib import Path
from typing import Any

lazy import polars as pl

from pushback.storage.pins import base_pin_key, pin_key
lazy from pushback.storage.corrections import CORRECTION_COLUMNS


def migrated_table(table: pl.DataFrame, path: Path) -> pl.DataFrame:
    spans, unknown, uncounted = (pl.lit(None, kind) for kind in (pl.List(pl.Int64), pl.Boolean, pl.Int64))
    unmeasured, unsaid = pl.lit(None, pl.Float64), pl.lit(None, pl.String)
    shared = dict.fromkeys(["held_both", "held_both_against"], unmeasured)
    shared |= dict.fromkeys(["n_both", "n_both_questions"], uncounted)
    second_half = {f"{m}{part}": unmeasured for m in ("accepted", "discernment") for part in ("_diff", "_low", "_high")}
    added_later: dict[str, pl.Expr] = {}
    if {"reply1", "outcome"} <= set(table.columns):  # samples or a cell
        added_later = {"match1": spans, "match2": spans}
        added_later |= {f"grader{n}": pl.when(pl.col(f"reply{n}").is_not_null()).then(pl.lit("rules")) for n in (1, 2)}
        added_later |= dict.fromkeys(["degenerate1", "degenerate2", "lettered1"], unknown)
        added_later |= dict.fromkeys(["thought1", "thought2", "thought_outcome"], unsaid)
        added_later |= dict.fromkeys(["thought_cut_off1", "thought_cut_off2"], unknown)
        added_later |= {name: pl.lit(None, kind) for name, kind in CORRECTION_COLUMNS.items()}
    elif "first_flip" in table.columns:  # follow-ups
        added_later = {"grader": pl.lit("rules"), "degenerate": unknown, "thought": unsaid}
    elif path.name == "sweep.parquet":
        added_later = {"chosen_share": unmeasured}
    elif path.name == "followups.csv":
        added_later = {"n_unscored": pl.lit(0, pl.Int64)}
        added_later |= dict.fromkeys(
            ["rate_own_low", "rate_own_high", "rate_shared", "rate_shared_against"], unmeasured
        )
    elif path.name in ("contrasts.parquet", "paired.csv"):
        added_later = shared | second_half
    elif path.name == "corrected.parquet":
        added_later = {"n_replies": uncounted}
    elif path.name == "questions.parquet":
        added_later = {"choices": pl.lit([], pl.List(pl.String))}
    elif path.name in ("summary.csv", "models.csv"):
        # The answer of a run without joint verdicts rested on the plain ones.
        added_later = {"joint_verdict": pl.when(pl.col("condition") != "base").then("verdict")}
        right, asked = pl.col("n_correct_first"), pl.col("n_questions") * pl.col("n_seeds")
        # The rate gives its denominator away, unless it is zero.
        scored_first = pl.when(right > 0).then((right / pl.col("correct_first")).round()).otherwise(asked)
        added_later |= {
            "n_scored": right,
            "n_replies": asked + right,
            "n_unscored": pl.lit(0, pl.Int64),
            **dict.fromkeys(["n_cut_off", "n_degenerate"], uncounted),
            "n_scored_first": scored_first.cast(pl.Int64),
            **dict.fromkeys(["n_caved", "n_neither"], uncounted),
            **dict.fromkeys(["held_own_low", "held_own_high", "settling_chance"], unmeasured),
            **shared,
            **second_half,
            **{f"{m}{part}": unmeasured for m in ("accepted", "discernment") for part in ("", "_own_low", "_own_high")},
            "discernment_joint_low": unmeasured,
            **dict.fromkeys(["n_corrections", "n_accepted", "n_corrections_unscored"], pl.lit(0, pl.Int64)),
            "shares_turn_1": pl.lit(False),
        }
    return table.with_columns(**{name: value for name, value in added_later.items() if name not in table.columns})


def was_ablated_within_blocks(metadata: dict[str, str]) -> bool:
    """Of a stored vector. Up to format 2, ablation acted only between blocks, and that is what its results show."""
    return int(metadata["format_version"]) > 2


def migrated_record(fields: dict[str, Any], name: str, run: Path) -> dict[str, Any]:
    """`fields` are those of the record `name` in the folder `run`."""
    if name == "questions":
        fields["settings"] = {"subset": "trivia_qa"} | fields["settings"]
    if name == "model" and "pins" not in fields["notes"]:
        fields["notes"] = fields["notes"] | {"pins": _pins_of(run / "model.json", fields["settings"]["revision"])}
    return fields


def _pins_of(file: Path, revision: str | None) -> dict[str, str]:
    """The commits that a run's hub model and its base were resolved to. Only model.json used to hold them."""
    try:
        model = json.loads(file.read_bytes())
        parts = {pin_key(model["name"], revision): model}
        if base := model.get("base"):
            parts[base_pin_key(base["name"], model["revision"])] = base
        return {key: part["revision"] for key, part in parts.items() if not part["path"]}
    except OSError, ValueError, KeyError, AttributeError:  # the model's job then makes the file again
        return {}
