"""One cluster of real worker processes, on loopback, for all the tests here."""

import pytest
from distributed import Client

from graphspec.distributed.connection import local_workers


@pytest.fixture(scope="package")
def cluster():
    with local_workers(2, memory_limit=0) as started:
        yield started


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        connected.wait_for_workers(2, timeout=120)
        yield connected
