"""A run's folder, read back. It needs neither the model nor the workflow."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from pushback.errors import UserError
from pushback.paths import user_path
from pushback.storage.digests import digest
from pushback.storage.earlier import states_of
from pushback.storage.labels import relabelled
from pushback.storage.model import Model
from pushback.storage.records import Record, makers_of, read_records, within
from pushback.storage.tables import read_cells, read_table

BESIDE_THE_SUMMARY: tuple[str, ...] = ("samples.parquet", "sweep.parquet", "patching.parquet", "probes.parquet")
BESIDE_THE_SUMMARY += ("followups.csv", "side_effects.csv")


class Run:
    """The results in a run's folder that belong together.

    The folder may also hold files left from earlier settings. The run is the files `results` and all that they were
    made from. By default those are the inputs of the report. If the report is out of date, they are the summary and
    whichever other results agree with it. A file is read only if it is as its job left it, and belongs to those.
    """

    def __init__(self, folder: str | PathLike[str], results: Iterable[str] | None = None) -> None:
        self.folder = user_path(folder)
        if not (self.folder / "provenance").is_dir():
            raise UserError(f"{folder} is no run's folder: it has no provenance/. Give a folder under results/, whole.")
        self._known = read_records(self.folder)
        self._results = self._shown() if results is None else list(results)
        self.records = self._makers(self._results)
        self.files = {file for record in self.records.values() for file in record.outputs}
        self.settings: dict[str, Any] = {k: v for record in self.records.values() for k, v in record.settings.items()}

    def _shown(self) -> list[str]:
        if (report := self._known.get("report")) and not self._changed(report.inputs):
            return list(report.inputs)
        results = ["summary.csv"]
        for file in BESIDE_THE_SUMMARY:
            with suppress(UserError):
                self._makers([*results, file])
                results += [file] if (self.folder / file).exists() else []
        return results

    def _makers(self, files: list[str]) -> dict[str, Record]:
        """The records of these files and of all that they were made from, which must agree with each other."""
        maker, waiting = makers_of(self._known), list(files)
        found: dict[str, Record] = {}
        settings: dict[str, Any] = {}
        while waiting:
            if (name := maker.get(waiting.pop())) and name not in found:
                found[name] = record = self._known[name]
                waiting += record.inputs
                other = [key for key, value in record.settings.items() if settings.setdefault(key, value) != value]
                if changed := self._changed(record.inputs) + other:
                    raise self._refusal(
                        f"{changed[0]} has changed since {name} was made, so these results do not belong together"
                    )
                if unknown := [file for file in record.inputs if file not in maker and not file.startswith("../")]:
                    raise self._refusal(f"the record of {unknown[0]} in provenance/ is missing or damaged")
        return found

    def _changed(self, files: dict[str, str]) -> list[str]:
        return [f for f, known in files.items() if (self.folder / f).exists() and digest(self.folder / f) != known]

    def table(self, file: str) -> pl.DataFrame:
        """Any table of docs/files.md, as in `run.table("sweep.parquet")`."""
        return read_table(self.genuine(file))

    def genuine(self, file: str) -> Path:
        """The file's path, once it is known to be as its job left it, and to belong with the other results."""
        file = within(self.folder, path := self.folder / file)
        if not path.is_file():
            raise self._refusal(f"there is no {file}")
        if not (maker := makers_of(self._known).get(file)):
            raise self._refusal(f"the record of {file} in provenance/ is missing or damaged")
        if digest(path) != self._known[maker].outputs[file]:
            raise self._refusal(f"{file} was edited or damaged after it was made")
        if file not in self.files:
            self._makers([file, *self._results])
        return path

    def _refusal(self, fault: str) -> UserError:
        earlier = "".join(f" Its last earlier state is {state}." for state in states_of(self.folder)[:1])
        return UserError(f"In {self.folder}, {fault}. Run the workflow again, or copy the whole folder again.{earlier}")

    def optional(self, file: str) -> pl.DataFrame | None:
        return self.table(file) if file in self.files else None

    def vector_file(self, condition: str) -> Path | None:
        """The one that the condition's cells used, if they used one."""
        cells = tuple(f"{folder}/{condition}/" for folder in ("grid", "replies/grid", "shards"))
        if not (records := [r for name, r in self.records.items() if name.startswith(cells)]):
            raise UserError(f"{self.folder} has no condition {condition}, only {', '.join(self.summary['condition'])}.")
        inputs = (file for record in records for file in record.inputs if file.endswith("vector.safetensors"))
        return next(map(self.genuine, inputs), None)

    @cached_property
    def model(self) -> Model:
        return Model.read(self.genuine("model.json"))

    @cached_property
    def questions(self) -> pl.DataFrame:
        return self.table("questions.parquet")

    @cached_property
    def samples(self) -> pl.DataFrame:
        return self._with_labels(self.table("samples.parquet"))

    @cached_property
    def summary(self) -> pl.DataFrame:
        return self.table("summary.csv")

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The rows of every cell in the summary, with the columns condition and seed."""
        if "summary" not in self.records:
            raise self._refusal("there is no summary yet")
        files = [self.genuine(file) for file in self.records["summary"].inputs if file.startswith("grid/")]
        return self._with_labels(read_cells(files))

    @property
    def has_labels(self) -> bool:
        """Whether the user's labels overrule the grader in the summary. They then do so in samples and cells too."""
        return "summary" in self.records and "labelled.parquet" in self.records["summary"].inputs

    def _with_labels(self, exchanges: pl.DataFrame) -> pl.DataFrame:
        return relabelled(exchanges, self.table("labelled.parquet")) if self.has_labels else exchanges
