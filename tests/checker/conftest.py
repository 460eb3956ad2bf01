import os
import subprocess
import sys

import pytest

from gridhunt_checker.claims import Claim
from gridhunt_checker.families import tasks_for
from gridhunt_checker.runner import Limits, Runner


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    """One folder for all the tests, so that each program is compiled once."""
    return tmp_path_factory.mktemp("cache") / "gridhunt-checker"


@pytest.fixture
def make_check(work):
    """Runs a bundle's check with Python's standard library alone, and returns the lines that it prints."""

    def make_check(folder, *settings, cache=work.parent):
        command = ["make", "--silent", "-C", folder, "check", f"PYTHON={sys.executable} -S -E", *settings]
        environment = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": str(cache)}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert "Traceback" not in done.stderr, done.stderr
        lines = done.stdout.splitlines()
        assert (done.returncode == 0) == (lines[-1] == "CONFIRMED")
        return lines

    return make_check


@pytest.fixture
def check(work):
    """Checks a manifest's own claim, and returns its stages by name. Raises Refuted."""

    def check(manifest, only=lambda task: True, memory=10**9):
        claim = Claim.read(manifest)
        stages = Runner(work, Limits(1, memory)).run(list(filter(only, tasks_for(claim, manifest))), claim.board)
        assert all(stage.done == stage.tasks and stage.share == pytest.approx(1) for stage in stages)
        return {stage.name: stage for stage in stages}

    return check
