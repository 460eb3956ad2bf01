"""The oldest release of each dependency that pyproject.toml allows."""

import json
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.cluster.test_deploy import check

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_quick_tests_pass_with_every_dependency_at_its_lower_bound(tmp_path):
    uv, python = (sys.executable, "-m", "uv"), tmp_path / "venv/bin/python"
    check(*uv, "venv", "--python", sys.executable, tmp_path / "venv")
    check(*uv, "pip", "install", "--python", python, "--resolution", "lowest-direct", "--editable", ROOT)
    tools = PROJECT["optional-dependencies"]["dev"]
    check(*uv, "pip", "install", "--python", python, *set(tools) - {"import-linter"})  # it would upgrade rich
    listed = json.loads(check(*uv, "pip", "list", "--python", python, "--format", "json").stdout)
    installed = {canonicalize_name(package["name"]): Version(package["version"]) for package in listed}
    needed = map(Requirement, PROJECT["dependencies"])
    bounds = {
        canonicalize_name(need.name): next(Version(rule.version) for rule in need.specifier if rule.operator == ">=")
        for need in needed
    }
    assert {name: installed[name] for name in bounds} == bounds
    check(
        python,
        "-m",
        "pytest",
        "-q",
        "-n2",
        "-m",
        "not processes",
        "-p",
        "no:cacheprovider",
        f"--basetemp={tmp_path / 'tests'}",
        cwd=ROOT,
    )
