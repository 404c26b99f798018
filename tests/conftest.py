import os

import pytest

from checkout import Checkout

# The models here are tiny: more threads only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A checkout in which the toy has run. Tests that change anything take `copied`."""
    checkout = Checkout(tmp_path_factory.mktemp("toy"))
    checkout.output = checkout.toy()
    return checkout


@pytest.fixture
def copied(toy, tmp_path):
    return Checkout(tmp_path, results_from=toy)
