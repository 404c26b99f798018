"""pushback compare: runs or earlier states side by side, as several models in one call are."""

from pathlib import Path

import polars as pl

from pushback.errors import UserError
from pushback.stages.comparison import compared
from pushback.storage.digests import digest_value
from pushback.storage.earlier import keep, run_of
from pushback.storage.files import write_whole
from pushback.storage.records import Record, digests, lineage, within
from pushback.storage.run import Run
from pushback.storage.tables import write_table

OUTPUTS = {"models": "models.csv", "paired": "paired.csv", "report": "report.html"}


def main(folders: list[Path]) -> None:
    if len({folder.resolve() for folder in folders}) < max(2, len(folders)):
        raise UserError("Name two or more different runs. `pushback history` lists them, with their earlier states.")
    runs, results = [Run(folder, ["summary.csv"]) for folder in folders], run_of(folders[0]).parent
    read = [run.genuine("summary.csv") for run in runs]
    margin = runs[0].settings["margin"]
    made = compared(runs, results, margin)
    read += [run.folder / file for run in runs for file in run.records["summary"].inputs]

    to = results / f"compared_{digest_value([within(results, folder) for folder in folders])[:6]}"
    to.mkdir(exist_ok=True)
    keep(to, OUTPUTS.values())
    for name, file in OUTPUTS.items():
        value = made.outputs[name]
        if isinstance(value, pl.DataFrame):
            write_table(value, to / file)
        else:
            write_whole(to / file, str(value))
    inputs, outputs = digests(to, read), digests(to, [to / file for file in OUTPUTS.values()])
    notes = {"lineage": lineage({}, inputs)}
    record = Record(fingerprint="", settings={"margin": margin}, inputs=inputs, outputs=outputs, notes=notes)
    record.write(to, "comparison")
    print(f"Comparison: {to / 'report.html'}")
