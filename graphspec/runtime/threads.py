"""Parallel work on a thread pool, with results that do not depend on the number of threads.

Work is cut into chunks of a fixed size, and BLAS is held to one thread, so every sum is taken
in the same order on any machine size. numba's own ``prange`` is avoided: its threading layers
are unsafe either under concurrent callers or after a fork.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from graphspec.runtime.errors import check_count
from graphspec.runtime.limits import usable_cpus

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_default_threads = cache(usable_cpus)


def thread_count() -> int:
    """The number of threads that the current work may use."""
    return _threads.get() or _default_threads()


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """Run the enclosed work on ``threads`` threads; None keeps the enclosing or default number."""
    token = _threads.set(thread_count() if threads is None else check_count("threads", threads))
    try:
        with _serial_blas.held():
            yield
    finally:
        _threads.reset(token)


def row_chunks(n: int, size: int) -> list[slice]:
    """Consecutive slices of at most ``size`` rows that cover ``n`` rows."""
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """``[function(item) for item in items]`` on the pool; calls nested inside it run serially.

    The calling thread takes items too, so it sees Ctrl-C after each one and never waits for a
    pool that other callers keep busy. If several items fail, the first one's error is raised.
    """
    pending = deque(enumerate(items))
    threads = thread_count()
    if min(threads, len(pending)) <= 1:
        return [function(item) for _, item in pending]
    results: dict[int, Result] = {}
    failures: dict[int, Exception] = {}

    def drain() -> None:
        _threads.set(1)
        while not failures:
            try:
                index, item = pending.popleft()
            except IndexError:
                return
            try:
                results[index] = function(item)
            except Exception as error:
                failures[index] = error

    spare = min(threads, len(pending)) - 1
    jobs = [_pool(threads - 1).submit(copy_context().run, drain) for _ in range(spare)]
    try:
        copy_context().run(drain)
    finally:
        pending.clear()
    for job in jobs:
        if not job.cancel():
            job.result()
    if failures:
        raise failures[min(failures)]
    return [results[index] for index in range(len(results))]


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="graphspec")


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, found only once loaded)

    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """Holds BLAS to one thread while any caller needs it: the setting is process-wide."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._holders = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.lock:
            if self._holders == 0:
                self._limit.enter_context(_blas().limit(limits=1))
            self._holders += 1
        try:
            yield
        finally:
            with self.lock:
                self._holders -= 1
                if self._holders == 0:
                    self._limit.close()


_serial_blas = _SerialBlas()


def _forget_parent_threads() -> None:
    """A forked child inherits the pool and the lock, but not the threads behind them."""
    _pool.cache_clear()
    _serial_blas.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent_threads)
