import os
import re
import shutil

import pytest
from filelock import FileLock

from support.checkout import Checkout, tables

# The models here are tiny: more threads only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="at how many random moments the toy is killed")
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    for item in [] if config.getoption("slow") else items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip(reason="slow: add --slow"))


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
