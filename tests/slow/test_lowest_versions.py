"""The oldest release of each dependency that pyproject.toml allows."""

import sys
import tomllib
from pathlib import Path

from tests.cluster.test_deploy import check

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_quick_tests_pass_with_every_dependency_at_its_lower_bound(tmp_path):
    uv, python = (sys.executable, "-m", "uv"), tmp_path / "venv/bin/python"
    lowest = [need.partition(",")[0].replace(">=", "==") for need in PROJECT["dependencies"]]
    assert all("==" in need for need in lowest)
    tools = set(PROJECT["optional-dependencies"]["dev"]) - {"import-linter"}  # it needs a later rich
    check(*uv, "venv", "--python", sys.executable, tmp_path / "venv")
    check(*uv, "pip", "install", "--python", python, "--editable", ROOT, *lowest, *tools)
    options = ("-q", "-n2", "-m", "not processes", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'tests'}")
    check(python, "-m", "pytest", *options, cwd=ROOT)
