"""Copies of stored runs, for tests that need results but no workflow."""

import shutil

from pushback.storage.digests import digest
from pushback.storage.formats import FORMAT_VERSION
from pushback.storage.records import read_records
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
