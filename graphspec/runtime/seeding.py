"""Random numbers that a seed repeats."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from graphspec.runtime.errors import check_count

# Any number would do that a user is unlikely to pick.
_OWN_STREAM = int.from_bytes(b"graphspec")
# igraph has one generator for the whole process.
_generator_lock = threading.Lock()


def generator(seed: int) -> np.random.Generator:
    """A generator that is independent of ``np.random.default_rng(seed)``.

    Simulated data often come from that very stream. A sample drawn from it too would follow the
    data's own draws, and could hold a single group.
    """
    return np.random.default_rng([_OWN_STREAM, check_count("seed", seed, 0)])


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """Give igraph a generator of its own for the enclosed work, and its default afterwards."""
    import igraph

    with _generator_lock:
        igraph.set_random_number_generator(random.Random(int(seed)))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)
