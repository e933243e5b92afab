"""The shards on the workers, and the one way in which the client calls on them."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from distributed import Client, Future, KilledWorker

from graphspec.distributed.tasks import Aligned, on_one_thread
from graphspec.runtime.errors import GraphspecError, InputError

# Dask rebuilds a dead worker's shards from their source. It cannot rebuild what the client sent,
# so that is sent again, after a pause in which the scheduler can notice the death.
_SENDS = 6
_PAUSE = 0.5
# Seconds that each sending waits while every worker is dead, or paused to free memory.
_NO_WORKERS = 100
# Results that one task of a reduction joins. Each has a row for every node.
_FAN_IN = 4


@dataclass(frozen=True, eq=False)
class HeldMatrix:
    """Futures of the ``Shard``s of one matrix, the rows that each covers, and its entries."""

    client: Client
    shards: Sequence[Future]
    rows: Sequence[slice]
    entries: int

    @property
    def n(self) -> int:
        """The order of the matrix."""
        return int(self.rows[-1].stop)

    def call(
        self, task: Callable[..., Any], *arguments: Any, join: Callable[..., Any] | None = None
    ) -> list[Any]:
        """``task(shard, *arguments)`` for every shard; or, alone in the list, their ``join``."""
        if self.client.status != "running":
            raise InputError("graph", "the Dask client that held it is closed", "load it again")
        with dask_errors():
            for _ in range(_SENDS - 1):
                try:
                    return self._call(task, arguments, join)
                except (CancelledError, OSError):
                    time.sleep(_PAUSE)
            return self._call(task, arguments, join)

    def derived(self, task: Callable[..., Any], *arguments: Any) -> "HeldMatrix":
        """The shards that ``task(shard, *arguments)`` makes, left on the workers."""
        return replace(self, shards=self._submit(task, arguments))

    def _call(
        self, task: Callable[..., Any], arguments: Sequence[Any], join: Callable[..., Any] | None
    ) -> list[Any]:
        # Passing through the scheduler would double the traffic.
        direct = self.client.direct_to_workers is not False
        sent = [
            self.client.scatter(one, broadcast=True, direct=direct, hash=False, timeout=_NO_WORKERS)
            if isinstance(one, np.ndarray | Aligned)
            else one
            for one in arguments
        ]
        results = self._submit(task, sent)
        if join:
            results = [reduced(self.client, join, results)]
        return self.client.gather(results, direct=direct)

    def _submit(self, task: Callable[..., Any], arguments: Sequence[Any]) -> list[Future]:
        return for_each(self.client, task, self.shards, *arguments)


def for_each(
    client: Client, task: Callable[..., Any], items: Sequence[Any], *arguments: Any
) -> list[Future]:
    """Futures of ``task(item, *arguments)``."""
    repeated = ([argument] * len(items) for argument in arguments)
    name = getattr(task, "__name__", "field")
    return client.map(partial(on_one_thread, task), items, *repeated, key=name, pure=False)


def reduced(client: Client, join: Callable[..., Any], parts: list[Future]) -> Future:
    """The parts joined in their order, by a tree of tasks."""
    while len(parts) > 1:
        groups = (parts[at : at + _FAN_IN] for at in range(0, len(parts), _FAN_IN))
        parts = [client.submit(join, *group, pure=False) for group in groups]
    return parts[0]


@contextmanager
def dask_errors() -> Iterator[None]:
    """Name the failures from which Dask cannot recover."""
    try:
        yield
    except KilledWorker as error:
        raise GraphspecError(
            "Dask",
            "one task ended every worker that tried it, most likely for lack of memory",
            "give each worker more",
        ) from error
    except (CancelledError, ConnectionError, TimeoutError) as error:
        raise GraphspecError(
            "Dask",
            f"the connection was lost ({type(error).__name__})",
            "check that the scheduler runs and that this machine can reach the workers",
        ) from error
