"""A worker sizes itself from what it is allowed."""

import os
import resource
import subprocess
import sys

import pytest

from gridhunt_worker import resources

GIB = 2**30


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Of a machine with 64 GiB, on which 16 cores are in this process's affinity."""
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": GIB, "SC_PHYS_PAGES": 64}.get)
    return tmp_path


@pytest.mark.parametrize(
    ("groups", "files", "cores", "gibibytes"),
    [
        ("", {}, 16, 64),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 16, 64),
        ("0::/", {"cpu.max": "250000 100000", "memory.max": 4 * GIB}, 2, 4),
        ("0::/", {"cpu.max": "50000 100000"}, 1, 64),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000", "a/b/memory.max": GIB}, 3, 1),
        ("3:cpu,cpuacct:/j", {"cpu,cpuacct/j/cpu.cfs_quota_us": 400, "cpu,cpuacct/j/cpu.cfs_period_us": 100}, 4, 64),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 16, 64),
        ("4:memory:/docker/x", {"memory/memory.limit_in_bytes": 2 * GIB}, 16, 2),
    ],
)
def test_control_groups(root, groups, files, cores, gibibytes):
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{n}": t for n, t in files.items()}}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    assert (resources.allowed_cores(root), resources.allowed_memory(root)) == (cores, gibibytes * GIB)


@pytest.mark.parametrize(
    ("settings", "cores", "gibibytes"),
    [
        ({"SLURM_CPUS_PER_TASK": "4", "SLURM_CPUS_ON_NODE": "12", "SLURM_MEM_PER_CPU": "2048"}, 4, 8),
        ({"SLURM_CPUS_ON_NODE": "12", "SLURM_MEM_PER_NODE": "3072"}, 12, 3),
        ({"SLURM_CPUS_PER_TASK": "many", "SLURM_MEM_PER_NODE": "0"}, 16, 64),
    ],
)
def test_slurm(root, monkeypatch, settings, cores, gibibytes):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert (resources.allowed_cores(root), resources.allowed_memory(root)) == (cores, gibibytes * GIB)


def test_scarce_memory_means_fewer_processes_that_all_fit(monkeypatch):
    monkeypatch.setattr(resources, "allowed_cores", lambda: 16)
    monkeypatch.setattr(resources, "allowed_memory", lambda: 2 * GIB)
    monkeypatch.setattr(resource, "getrlimit", lambda _: (resource.RLIM_INFINITY,) * 2)
    assert resources.default_workers() == 4
    assert 4 * resources.job_memory(4) == GIB


def test_a_limit_on_the_address_space_holds_for_each_process(monkeypatch):
    monkeypatch.setattr(resources, "allowed_memory", lambda: 64 * GIB)
    monkeypatch.setattr(resource, "getrlimit", {resource.RLIMIT_AS: (3 * GIB, resource.RLIM_INFINITY)}.get)
    assert resources.job_memory(1) == resources.job_memory(16) == 2 * GIB > resources.job_memory(64)


@pytest.mark.parametrize("sysconf", [None, lambda name: -1, lambda name: int(name)])
def test_a_system_that_does_not_say_how_much_memory_it_has(root, monkeypatch, sysconf):
    monkeypatch.setattr(os, "sysconf", sysconf) if sysconf else monkeypatch.delattr(os, "sysconf")
    assert resources.allowed_memory(root) == 4 * GIB


LIKE_WINDOWS = """
import os, signal, subprocess

for name in ("sysconf", "sched_getaffinity", "fork", "killpg", "setpgid", "getpgid", "setsid"):
    delattr(os, name)
del signal.SIGKILL, signal.SIGHUP
subprocess.CREATE_NEW_PROCESS_GROUP = 0x200

class Popen(subprocess.Popen):
    def __init__(self, *arguments, creationflags=0, **options):
        if {"process_group", "start_new_session", "preexec_fn"} & set(options):
            raise ValueError("only for POSIX")
        super().__init__(*arguments, **options)

    def kill(self):
        self.send_signal(9)

subprocess.Popen = Popen
"""


@pytest.mark.processes
def test_local_mode_runs_without_the_calls_that_only_linux_or_posix_has(machine):
    (machine.folder / "sitecustomize.py").write_text(LIKE_WINDOWS)
    machine.env["PYTHONPATH"] = str(machine.folder)
    assert "killpg" not in subprocess.check_output(
        [sys.executable, "-c", "import os; print(dir(os))"], env=machine.env, text=True
    )
    assert machine.json("prove", "differences", "3x3", "--cold", "--workers", 1)["status"] == "optimal"
