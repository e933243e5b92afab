"""Reaching Dask workers, and making sure that they can run our tasks."""

import logging
import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from graphspec import __version__
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import thread_count

try:
    import dask.dataframe
    import distributed
except ImportError:
    raise InputError(
        Option("scheduler"),
        "Dask is not installed",
        "run pip install '.[dask]' in graphspec's folder",
    ) from None

LOOPBACK = "127.0.0.1"
# Seconds to wait for a scheduler to answer, and for its first worker.
PATIENCE = 5


@contextmanager
def local_workers(workers: int, **options: Any) -> Iterator[distributed.LocalCluster]:
    """Worker processes of one thread each. Dask's own defaults listen on every interface."""
    # Dask gives up on a restarted worker after 15 seconds, which a busy machine can exceed.
    patient = dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"})
    start = partial(
        distributed.LocalCluster,
        n_workers=workers,
        threads_per_worker=1,
        host=LOOPBACK,
        protocol="tcp://",
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    with patient, start(**options) as started:
        yield started


@contextmanager
def connected(scheduler: str) -> Iterator[distributed.Client]:
    """A client of the scheduler at an address, or, for "local", of workers started here.

    Yields:
        The client, which Dask DataFrames use while the context is open. Local workers end with it.

    Raises:
        InputError: No scheduler answers at the address.

    Example:
        >>> with connected("tcp://HOST:8786"):  # doctest: +SKIP
        ...     result = gs.analyze(dask.dataframe.read_parquet("edges"))
    """
    with ExitStack() as stack:
        local = scheduler == "local"
        address = stack.enter_context(local_workers(max(thread_count(), 2))) if local else scheduler
        try:
            client = distributed.Client(address, timeout=PATIENCE)
        except (OSError, ValueError, AssertionError) as error:
            raise InputError(
                scheduler,
                "no Dask scheduler answers there",
                "give the address that `dask scheduler` prints, such as tcp://HOST:8786, or local",
            ) from error
        yield stack.enter_context(client)


def current_client() -> distributed.Client:
    """The caller's client, once its workers are known to run this version of graphspec."""
    try:
        client = distributed.Client.current()
    except ValueError:
        raise InputError(
            "graph",
            "a Dask DataFrame needs a Dask cluster",
            "connect a distributed.Client first, or pass frame.compute() to work on one machine",
        ) from None
    place = client.scheduler.address
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise InputError(place, "it has no workers", "start some with `dask worker`") from None
    # The question is put with the standard library alone, so that any process can unpickle it.
    question = pkgutil.resolve_name, "graphspec:__version__"
    answers = client.run(*question, on_error="return")
    versions = {f"worker {address}": answer for address, answer in answers.items()}
    try:
        versions[f"scheduler {place}"] = client.run_on_scheduler(*question)
    except (ImportError, AttributeError) as error:
        versions[f"scheduler {place}"] = error
    for process, version in versions.items():
        # A worker that has just died is Dask's to replace.
        if version != __version__ and not isinstance(version, OSError):
            has = f"graphspec {version}" if isinstance(version, str) else "no graphspec"
            raise InputError(
                process,
                f"it has {has} and this client has {__version__}",
                "install the same version on the scheduler and on every worker",
            )
    return client
