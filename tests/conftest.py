import gc
import inspect
import os
import shutil
import signal
import subprocess
from functools import cache

import pytest
from hypothesis import settings

from gridhunt_coordinator.results import shipped
from tests import forking
from tests.processes import Machine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and would pass that on to the scripts that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

subprocess.Popen = forking.Popen


def pytest_configure(config):
    """Keeps the tests' files in memory if there is room, since a store waits for its disk at each commit."""
    memory = os.statvfs("/dev/shm")
    has_room = memory.f_bavail * memory.f_frsize > 4 * 2**30 and not memory.f_flag & os.ST_NOEXEC
    if has_room and not any("slow" in argument for argument in config.args):  # those build whole systems
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_collection_finish():
    gc.freeze()  # or else each full collection walks all that the tests have imported


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A check that did not run has not passed. The Makefile installs the programs that tests need."""
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"tests may not be skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the user's store, coordinator or Redis."""
    for name in [name for name in os.environ if name.startswith("GRIDHUNT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GRIDHUNT_HOME", str(tmp_path / "home"))


@pytest.fixture
def ship(monkeypatch):
    """A function that puts a folder in the place of the shipped data, in this process."""

    def use(folder):
        monkeypatch.setattr(shipped, "DATA", folder)
        for name in ("entries", "own", "best"):
            monkeypatch.setattr(shipped, name, cache(inspect.unwrap(getattr(shipped, name))))

    return use


@pytest.fixture
def no_atlas(ship, tmp_path):
    """In this process, nothing ships but the published scores."""
    (tmp_path / "data").mkdir()
    shutil.copy(shipped.DATA / "published.json", tmp_path / "data")
    ship(tmp_path / "data")


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.stop_all()
