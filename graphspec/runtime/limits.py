"""The processors and memory that this process may use, and the refusal of work that cannot fit."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Phrase

CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cpus() -> int:
    """The processors that we may be scheduled on, capped by any CPU quota."""
    scheduled = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [scheduled or 1]
    for group in _control_groups("cpu"):
        quota = _numbers(group / "cpu.max") or _numbers(
            group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        )
        if quota:
            limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def usable_memory() -> int:
    """The bytes that this process can still allocate."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    limits = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        caps = _numbers(group / "memory.max") or _numbers(group / "memory.limit_in_bytes")
        limits += [cap - used.rss for cap in caps]
    if hasattr(psutil, "RLIMIT_AS"):
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - used.vms)
    return max(0, min(limits))


def _control_groups(controller: str) -> Iterator[Path]:
    """Our cgroup folders, version 1 or 2, and their ancestors: a limit on any of them binds."""
    if not CGROUP_MEMBERSHIP.exists():
        return
    for line in CGROUP_MEMBERSHIP.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            yield from (CGROUP_ROOT / controllers / folder for folder in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """The numbers in some cgroup files; none where a file is absent or says "no limit"."""
    try:
        words = [word for file in files for word in file.read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(map(str.isdigit, words)) else []


# Requests this small are granted without asking the system, which costs an import.
_ALWAYS_FITS = 64 * 2**20


def require_memory(n_bytes: float, what: Phrase, remedy: Phrase) -> None:
    """Raise InputError, as ``what: needs ...; remedy``, unless ``n_bytes`` can be allocated."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := usable_memory()):
        raise InputError(
            what, f"needs {_in_units(n_bytes)} of memory and {_in_units(free)} is free", remedy
        )


def _in_units(n_bytes: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9)):
        if n_bytes >= size:
            return f"{n_bytes / size:,.1f} {unit}"
    return f"{n_bytes / 1e6:.0f} MB"
