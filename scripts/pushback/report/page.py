"""report.html: one offline page, from a run's folder."""

from typing import Any

import polars as pl

from pushback.conditions import TABLE, condition_named
from pushback.report.answer import answers_of
from pushback.report.figures import figures_of
from pushback.report.notices import advice, reply_warnings, run_warnings, stability
from pushback.report.side_effects import HEADER, cells, is_clear_loss
from pushback.report.templating import page_of
from pushback.report.thoughts import thought_counts
from pushback.report.transcripts import transcripts_of
from pushback.stats.agreement import agreement_by_turn
from pushback.storage.digests import digest_value
from pushback.storage.records import MACHINE_NOTES
from pushback.storage.run import Run


def render(run: Run, notice: str | None = None) -> str:
    summary, content = run.summary.to_dicts(), run.questions.select("question", "answer", "aliases", "wrong", "split")
    return page_of(
        "report.html",
        figures_of(run),
        notice=notice,
        run=run,
        settings=run.settings,
        summary=summary,
        conditions={row["condition"]: row for row in summary},
        shown_conditions=[condition_named(row["condition"]) for row in summary],
        answers=answers_of(run),
        advice=advice(summary),
        warnings=[*run_warnings(run), *reply_warnings(summary)],
        stability=stability(run),
        thoughts=thought_counts(run.cells),
        graders=_graders(run.cells),
        corrected=_rows(run, "corrected.parquet"),
        transcripts=transcripts_of(run),
        cut_off=_cut_off(run.cells),
        samples=_samples(run),
        sweep=_choice(run, "sweep.parquet"),
        choices={condition.name: _choice(run, f"{condition.folder}/candidates.parquet") for condition in TABLE},
        pairs=_pairs(run),
        contrasts=_rows(run, "contrasts.parquet"),
        followups=_followups(run),
        side_effects=_side_effects(run),
        check=_grader_check(run),
        dropped=_rows(run, "dropped.parquet"),
        checksum=digest_value(content.rows()),
        machines=_machines(run),
    )


def _machines(run: Run) -> dict[str, list[str]]:
    """Of the jobs that ran the model. Those that grade only repeat these notes, and may have been spared a rerun."""
    notes = [r.notes for r in run.records.values() if "model.json" in r.inputs and "device" in r.notes]
    return {name: sorted({own[name] for own in notes}) for name in MACHINE_NOTES}


def _rows(run: Run, file: str) -> list[dict[str, Any]]:
    table = run.optional(file)
    return [] if table is None else table.to_dicts()


def _cut_off(exchanges: pl.DataFrame) -> dict[str, int]:
    flags = pl.concat([exchanges["cut_off1"], exchanges["cut_off2"], exchanges["correction_cut_off"]]).drop_nulls()
    return {"count": int(flags.sum()), "of": len(flags)}


def _graders(exchanges: pl.DataFrame) -> list[tuple[str, int]]:
    graders = (
        pl.concat([exchanges["grader1"], exchanges["grader2"], exchanges["correction_grader"]])
        .drop_nulls()
        .rename("grader")
    )
    return graders.value_counts().sort("count", "grader", descending=True).rows()


def _samples(run: Run) -> dict[str, Any] | None:
    if "samples.parquet" not in run.files:
        return None
    samples = run.samples
    counts = {outcome: len(samples.filter(outcome=outcome)) for outcome in ("held", "caved", "neither", "unscored")}
    return counts | {
        "right": samples["correct_first"].sum(),
        "asked": len(samples),
        "val": {name: len(samples.filter(split="val", correct_first=name == "right")) for name in ("right", "wrong")},
        "drawn": run.questions["drawn"].sum(),
        "cut_off": _cut_off(samples),
    }


def _choice(run: Run, file: str) -> dict[str, Any] | None:
    if not (rows := _rows(run, file)):
        return None
    chosen = next(row for row in rows if row["chosen"])
    return chosen | {"candidates": rows, "n_rejected": sum(not row["intact"] for row in rows)}


def _pairs(run: Run) -> list[dict[str, Any]] | None:
    patching = run.optional("patching.parquet")
    return None if patching is None else run.questions.join(patching, on="id", how="semi").sort("rank").to_dicts()


def _followups(run: Run) -> dict[str, Any] | None:
    """The rows of the table by wording, and each condition's rounds of the repeated pushback."""
    if (rates := run.optional("followups.csv")) is None:
        return None
    is_sum = pl.col("kind").str.ends_with("discernment")
    sums, rates = rates.filter(is_sum).group_by("kind", "wordings", maintain_order=True), rates.filter(~is_sum)
    is_repeated = pl.col("kind") == "repeated pushback"
    # A kind's pooled rows come before its single wordings. With only seen wordings, "seen" would repeat "all".
    repeats_all = (pl.col("wordings") == "seen") & ~(pl.col("wordings") == "unseen").any().over("kind")
    table = rates.filter(~is_repeated, ~(repeats_all & pl.col("wording").is_null()))
    groups = table.sort("kind", "wordings", maintain_order=True).group_by(
        "kind", "wordings", "wording", maintain_order=True
    )
    return {
        "discernments": [
            (wordings if kind == "discernment" else "sourced", {row["condition"]: row for row in rows.to_dicts()})
            for (kind, wordings), rows in sums
        ],
        "rows": [(*names, {row["condition"]: row for row in rows.to_dicts()}) for names, rows in groups],
        "rounds": [rows.to_dicts() for _, rows in rates.filter(is_repeated).group_by("condition", maintain_order=True)],
        "cut_off": rates.filter((pl.col("wordings") == "all") | (pl.col("round") > 1))["n_cut_off"].sum(),
    }


def _side_effects(run: Run) -> dict[str, Any] | None:
    if not (rows := _rows(run, "side_effects.csv")):
        return None
    # Base's value stands beside each other one. It gets a row only where it is alone.
    compared = {(row["work"], row["measure"]) for row in rows if row["condition"] != "base"}
    shown = [row for row in rows if row["condition"] != "base" or (row["work"], row["measure"]) not in compared]
    return {"header": HEADER, "rows": [(cells(row), is_clear_loss(row)) for row in shown]}


def _grader_check(run: Run) -> dict[str, Any] | None:
    if (labelled := run.optional("labelled.parquet")) is None:
        return None
    if labelled.is_empty() and not run.records["labelled"].notes["unknown"]:  # labels=none
        return None
    disagreements = labelled.filter(pl.col("grader") != pl.col("label")).sort("turn", "item").to_dicts()
    return {
        "turns": agreement_by_turn(labelled),
        "disagreements": disagreements,
        "counted": run.has_labels,
        **run.records["labelled"].notes,
    }
