"""The cores and memory that this process is allowed: by affinity, cgroup, Slurm and ulimit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

LEAST_MEMORY = 512 * 2**20  # for one worker process
_OVERHEAD = 256 * 2**20  # of Python and numba, which a job's budget does not count
_MAPPED = 2**30  # the address space that they take, with their libraries and threads' stacks
_ASSUMED_MEMORY = 4 * 2**30  # where the system does not say


def allowed_cores(root: Path = Path("/")) -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    limits += _numbers(os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", ""))
    for group in _cgroups(root):
        quota = _numbers(_read(group / "cpu.max") or _read(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"))
        if len(quota) == 2:
            limits.append(quota[0] // quota[1])
    return max(1, min(limits))


def allowed_memory(root: Path = Path("/")) -> int:
    machine = 0
    with suppress(AttributeError, ValueError, OSError):  # Windows has no sysconf, and other systems may lack the name
        machine = max(0, os.sysconf("SC_PHYS_PAGES")) * os.sysconf("SC_PAGE_SIZE")
    limits = [machine or _ASSUMED_MEMORY]
    limits += [megabytes << 20 for megabytes in _numbers(os.environ.get("SLURM_MEM_PER_NODE", ""))]
    limits += [(each << 20) * allowed_cores(root) for each in _numbers(os.environ.get("SLURM_MEM_PER_CPU", ""))]
    for group in _cgroups(root):
        limits += _numbers(_read(group / "memory.max", group / "memory.limit_in_bytes"))
    return min(limits)


def default_workers() -> int:
    return max(1, min(allowed_cores(), allowed_memory() // LEAST_MEMORY))


def job_memory(workers: int) -> int:
    """The most that a job may use when this many run here at once."""
    limits = [allowed_memory() // workers - _OVERHEAD]
    with suppress(ImportError):  # Windows has no such limit
        import resource

        if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            limits.append(address_space - _MAPPED)  # each process has this limit to itself
    return max(LEAST_MEMORY // 4, min(limits))


def _cgroups(root: Path) -> Iterator[Path]:
    """This process's control groups and their parents, of version 1 or 2."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        if line.count(":") >= 2:
            _, controllers, name = line.split(":", 2)
            group = Path(name.strip().lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / level for level in (group, *group.parents))


def _read(*files: Path) -> str:
    return " ".join(file.read_text() for file in files if os.access(file, os.R_OK))


def _numbers(text: str) -> list[int]:
    """The positive whole numbers in a setting. `max`, -1 and 0 all mean no limit."""
    return [int(word) for word in text.split() if word.isdecimal() and int(word) > 0]
