import os
import re
import shutil

import pytest
from filelock import FileLock

from support.checkout import Checkout, tables

# The models here are tiny: more threads only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=1, help="at how many random moments the toy is killed")
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")
    parser.addoption("--thorough", action="store_true", help="run every test")


def pytest_collection_modifyitems(config, items):
    skipped = [] if config.getoption("thorough") else ["thorough"] if config.getoption("slow") else ["thorough", "slow"]
    for item in items:
        if tier := next(filter(item.get_closest_marker, skipped), None):
            item.add_marker(pytest.mark.skip(reason=f"add --{tier}"))
    # The longest files go first, so that no worker is left with one at the end.
    items.sort(key=lambda item: (item.path.name != "test_clusters.py", item.path.parent.name != "workflow"))


@pytest.fixture(scope="session")
def toy(tmp_path_factory, worker_id):
    """A checkout in which the toy has run. Tests that change anything take `copied`."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "toy"  # one for all workers
    with FileLock(folder.with_suffix(".lock")):
        if not (printed := folder / "output.txt").exists():
            shutil.rmtree(folder, ignore_errors=True)
            printed.write_text(Checkout(folder).toy(), encoding="utf-8")
    checkout = Checkout(folder)
    checkout.output = printed.read_text(encoding="utf-8")
    return checkout


@pytest.fixture
def copied(toy, tmp_path):
    return Checkout(tmp_path, results_from=toy)


@pytest.fixture(scope="session")
def undisturbed(toy, tmp_path_factory):
    """The tables of the toy with seeds=1."""
    checkout = Checkout(tmp_path_factory.mktemp("undisturbed"), results_from=toy)
    checkout.toy("seeds=1")
    return {name: table for name, table in tables(checkout.run).items() if not re.search("seed-[12]", name)}
