"""The thread pool, kernels, progress and the limits of a container."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import graphspec as gs
from graphspec.runtime import limits
from graphspec.runtime.kernels import LARGE_ARRAY, Kernel
from graphspec.runtime.limits import require_memory
from graphspec.runtime.progress import reporting, stage
from graphspec.runtime.threads import parallel_map, thread_count, using_threads


@pytest.mark.parametrize("threads", [1, 3])
def test_exactly_the_threads_asked_for_share_the_work(threads):
    together = threading.Barrier(threads, timeout=60)

    def work(item):
        together.wait()
        return item, threading.get_ident(), thread_count()

    with using_threads(threads):
        items, workers, nested = zip(*parallel_map(work, range(12)), strict=True)
    assert items == tuple(range(12))
    assert len(set(workers)) == threads
    assert set(nested) == {1}


def test_the_first_failure_is_raised():
    with using_threads(4), pytest.raises(KeyError, match="3"):
        parallel_map({0: 0, 1: 1, 2: 2}.__getitem__, range(50))


def test_blas_gets_its_threads_back():
    def counts():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    gs.spectrum([[0, 1], [1, 0]])
    with threadpool_limits(2, user_api="blas"):
        before = counts()
        with using_threads(2):
            assert 1 in counts()
        assert counts() == before


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", True])
def test_a_bad_thread_count_is_refused(threads):
    with pytest.raises(gs.InputError, match=r"^threads: "):
        gs.spectrum([[0, 1], [1, 0]], threads=threads)


@pytest.fixture
def container(tmp_path, monkeypatch):
    def enter(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(limits, "CGROUP_ROOT", tmp_path)
        monkeypatch.setattr(limits, "CGROUP_MEMBERSHIP", tmp_path / "membership")
        monkeypatch.setattr(limits.os, "sched_getaffinity", lambda _: range(64), raising=False)

    return enter


@pytest.mark.parametrize(
    ("membership", "files", "cpus"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/app", {"pod/cpu.max": "50000 100000", "pod/app/cpu.max": "max 100000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_cpu_quota(container, membership, files, cpus):
    container(membership, files)
    assert limits.usable_cpus() == cpus


def test_memory_limit(container):
    container("0::/", {"memory.max": "1000"})
    with pytest.raises(gs.InputError, match=r"^a matrix: needs 200 MB .* 0 MB is free; ask less"):
        require_memory(2e8, "a matrix", "ask less")


def total(values):
    result = 0.0
    for value in values:
        result += value
    return result


def test_a_kernel_is_compiled_only_for_large_arrays(monkeypatch):
    monkeypatch.setattr(Kernel, "interpreted_seconds", 0.0)
    loop = Kernel(total, always=False, fastmath=False)
    values = np.random.default_rng(0).random(LARGE_ARRAY + 1)
    small = loop(values[:100])
    assert not loop.compiled.signatures
    assert loop(values) == pytest.approx(values.sum())
    assert loop.compiled.signatures
    assert loop(values[:100]) == small


def test_progress_reaches_the_reporter_from_any_thread():
    events = []

    class Recorder:
        @contextmanager
        def stage(self, title, total):
            yield lambda steps=1: events.append(title)

    def work(title):
        with stage(title) as advance:
            advance()

    with using_threads(2), reporting(Recorder()):
        parallel_map(work, "abc")
    work("unwatched")
    assert sorted(events) == ["a", "b", "c"]
