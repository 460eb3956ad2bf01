"""What the benchmarks share: baselines, cold runs and verdicts."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
GRIDHUNT = [sys.executable, "-m", "gridhunt"]


def build_baseline(name: str, *flags: str) -> Path | None:
    """Compiles baselines/NAME.cpp for this machine. None if it does not build here."""
    program = HERE.parent / "build" / name
    program.parent.mkdir(exist_ok=True)
    source = HERE / "baselines" / f"{name}.cpp"
    command = ["g++", "-O3", "-march=native", *flags, str(source), "-o", str(program)]
    return program if subprocess.run(command, capture_output=True).returncode == 0 else None


def environment(home: str | Path) -> dict[str, str]:
    """This process's environment, with its own store and no coordinator."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GRIDHUNT_")}
    return {**kept, "GRIDHUNT_HOME": str(home)}


def import_path(sources: Path) -> dict[str, str]:
    """The variable that makes a process import gridhunt from this checkout."""
    folders = (sources, *{package.parent for package in sources.glob("*/gridhunt_*")})
    return {"PYTHONPATH": os.pathsep.join(map(str, folders))}


def run_cold(*arguments: str, sources: Path = HERE.parent) -> dict[str, Any]:
    """The JSON result of a search, prove or solve command, run cold in an empty home. It may have missed its target."""
    with tempfile.TemporaryDirectory() as home:
        command = [*GRIDHUNT, *arguments, "--cold", "--json"]
        env = environment(home) | import_path(sources)
        done = subprocess.run(command, env=env, cwd=home, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"gridhunt {' '.join(arguments)} failed: {done.stderr[-2000:]}")
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def verdict(
    what: str, figure: float, *, at_least: float | None = None, at_most: float | None = None, goal: float | None = None
) -> bool:
    """Prints a figure, and returns whether it keeps to its floor: what has been reached, less the noise.

    The goal is what the project aims at, if that is another number. It may be easier or harder, and decides nothing.
    """
    passed = (at_least is None or figure >= at_least) and (at_most is None or figure <= at_most)
    side, floor = ("at least", at_least) if at_least is not None else ("at most", at_most)
    limits = f"floor: {side} {floor:g}; goal: {floor if goal is None else goal:g}"
    print(f"{'ok    ' if passed else 'FAILED'} {what}: {figure:.4g} ({limits})", flush=True)
    return passed
