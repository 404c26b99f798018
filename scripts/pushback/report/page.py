"""report.html: one offline page, from a run's folder."""

from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import polars as pl
import vl_convert

from pushback.models import Model
from pushback.provenance import FORMAT_VERSION, Record, read_record
from pushback.questions.choices import listed
from pushback.report import charts, text
from pushback.stats.agreement import agreement_by_turn
from pushback.store import read_table

TEMPLATES = Path(__file__).parent / "templates"


def render(run: Path, with_labels: bool = False) -> str:
    questions, dropped, samples, sweep, patching = (
        read_table(run / f"{name}.parquet") for name in ("questions", "dropped", "samples", "sweep", "patching")
    )
    summary, records = read_table(run / "summary.csv"), _records(run)
    settings = {name: value for record in records.values() for name, value in record.settings.items()}
    pushed = samples.filter("correct_first").join(questions.drop("split"), on="id").sort("rank")
    pairs = pushed.join(patching, on="id", how="semi", maintain_order="left").to_dicts()

    figures = {
        "sweep": charts.sweep_chart(sweep, settings["max_kl"]),
        "outcomes": charts.outcomes_chart(samples),
        "grid": charts.grid_chart(summary, settings["margin"]),
    }
    if pairs:
        figures["roles"] = charts.patching_by_role(patching)
        figures |= {f"pair-{pair['id']}": charts.patching_by_token(patching.filter(id=pair["id"])) for pair in pairs}

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template("report.html").render(
        format_version=FORMAT_VERSION,
        model=Model.read(run / "model.json"),
        settings=settings,
        text=text,
        summary=summary.to_dicts(),
        chosen=sweep.row(by_predicate=pl.col("chosen"), named=True),
        n_rejected=len(sweep.filter(~pl.col("intact"))),
        n_layers=len(sweep),
        n_pool=len(questions),
        n_drawn=questions["drawn"].sum(),
        n_asked=len(samples),
        n_cut_off=sum(len(samples.filter(column)) for column in ("cut_off1", "cut_off2")),
        outcomes={outcome: len(pushed.filter(outcome=outcome)) for outcome in charts.OUTCOMES},
        transcripts=pushed.to_dicts(),
        pairs=pairs,
        patched=records["patching"].notes,
        dropped=dropped.to_dicts(),
        listed=listed,
        check=_grader_check(run) if with_labels else None,
        machines=_distinct_notes(records),
        figures={name: figure.to_dict(validate=False) for name, figure in figures.items()},
        vega=vl_convert.javascript_bundle(
            "window.vegaEmbed = vegaEmbed;", vl_version=alt.SCHEMA_VERSION.rpartition(".")[0]
        ),
    )


def _grader_check(run: Path) -> dict[str, Any]:
    labelled, record = read_table(run / "labelled.parquet"), read_record(run, "labelled")
    disagreements = labelled.filter(pl.col("grader") != pl.col("label")).sort("turn", "item").to_dicts()
    return {"turns": agreement_by_turn(labelled), "disagreements": disagreements, **(record.notes if record else {})}


def _records(run: Path) -> dict[str, Record]:
    """Those of the stages shown, and of the cells in the summary: the folder may hold other, older cells."""
    summary = read_record(run, "summary")
    cells = [path.removesuffix(".parquet") for path in summary.inputs] if summary else []
    names = ["model", "questions", "samples", "directions", "sweep", "patching", *cells, "summary"]
    return {name: record for name in names if (record := read_record(run, name))}


def _distinct_notes(records: dict[str, Record]) -> dict[str, list[Any]]:
    names = ("device", "dtype", "torch", "transformers")
    return {name: sorted({r.notes[name] for r in records.values() if name in r.notes}) for name in names}
