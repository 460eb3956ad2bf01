import os
import signal

import pytest
from hypothesis import settings

from tests.processes import Machine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and would pass that on to the scripts that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.stop_all()
