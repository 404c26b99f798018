"""Copies of stored runs, for tests that need results but no workflow."""

import shutil

from pushback.settings import Settings
from pushback.storage.digests import digest
from pushback.storage.formats import FORMAT_VERSION
from pushback.storage.records import Record, digests, read_records
from pushback.storage.tables import read_table, write_table
from support.checkout import ROOT


def stored_results(folder):
    """The newest format's study, and the comparison of two models that borrow its vectors."""
    return shutil.copytree(ROOT / f"tests/stored/format-{FORMAT_VERSION}", folder / "results")


def rewrite(run, file, change):
    """Changes a table as if its job had made it so."""
    write_table(change(read_table(run / file)), run / file)
    for name, record in read_records(run).items():
        for files in (record.inputs, record.outputs):
            if file in files:
                files[file] = digest(run / file)
                record.write(run, name)


def as_a_job(folder, name, inputs, tables):
    """Writes tables with their record."""
    for file, table in tables.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        write_table(table, folder / file)
    read, written = (digests(folder, [folder / file for file in files]) for files in (inputs, tables))
    settings = Settings(questions="builtin").model_dump(mode="json")
    Record(fingerprint=name, settings=settings, inputs=read, outputs=written, notes={}).write(folder, name)
