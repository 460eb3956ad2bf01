"""The search against the published scores, the yardsticks and baselines/anneal.cpp, cold.

Published scores and yardsticks up to 10x10 must be matched, and larger yardsticks beaten, on two workers. Each search
stops at its target. anneal.cpp then races one worker for equal time.
"""

import json
import math
import subprocess
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from benchmarks.harness import HERE, build_baseline, run_cold, verdict
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.referee import Problem

SECONDS, RACE_SECONDS, SEED = 60, 8, 1
MATCHED_CELLS = 100
MAY_BE_OPTIMAL = "differences-product 12x12"  # beams, reheats and fresh annealing all stop at its yardstick


def ratio(score: int, to: int) -> float:
    return math.exp(math.log(score) - math.log(to))


def reaches(entry: dict[str, Any], seconds: float, seed: int) -> bool:
    problem, known = Problem.parse(entry["puzzle"], entry["board"], entry["neighbours"]), from_text(entry["score"])
    beat = problem.board.size > MATCHED_CELLS and str(problem) != MAY_BE_OPTIMAL
    options = f"--workers 2 --seed {seed} --time {seconds}s --target {to_text(known + beat)}".split()
    options += ["--neighbours", entry["neighbours"]] if entry["neighbours"] else []
    result = run_cold("search", entry["puzzle"], entry["board"], *options)
    score = from_text(result["score"])
    met = score >= known + beat
    figure = f"{ratio(score, known):.4f} times it after {result['seconds_to_best']:.1f} s"
    print(f"{'ok    ' if met else 'FAILED'} {'beat' if beat else 'match'} {problem}: {figure}", flush=True)
    return met


def baseline_score(program: Path, side: int, seconds: float, seed: int) -> int | None:
    """It reports only whole runs, so it is given up to twice the time to finish the one that it is in."""
    command = [str(program), *map(str, (side, seconds, seed))]
    try:
        output = subprocess.run(command, capture_output=True, timeout=2 * seconds).stdout
    except subprocess.TimeoutExpired as late:
        output = late.stdout or b""
    if not output:
        return None
    return Problem.parse("sums", f"{side}x{side}").replay(map(int, output.splitlines()[-1].split()[2:])).score


def race(seconds: float, seed: int) -> Iterator[bool]:
    if (program := build_baseline("anneal")) is None:
        print("anneal.cpp does not build here, so there is no race")
        yield False
        return
    for side in (12, 16):
        options = f"--workers 1 --seed {seed} --time {seconds}s".split()
        ours = from_text(run_cold("search", "sums", f"{side}x{side}", *options)["score"])
        theirs = baseline_score(program, side, seconds, seed)
        if theirs is None:
            print(f"ok     sums {side}x{side}: {to_text(ours)}; anneal.cpp had no game in twice {seconds:g} s")
            yield True
        else:
            what = f"sums {side}x{side}, times the score of anneal.cpp in {seconds:g} s"
            yield verdict(what, ratio(ours, theirs), at_least=1) and ours > theirs


def main() -> bool:
    lists = files("gridhunt_coordinator") / "data/published.json", HERE / "yardsticks.json"
    met = [reaches(entry, SECONDS, SEED) for file in lists for entry in json.loads(file.read_text())]
    return all([*met, *race(RACE_SECONDS, SEED)])


if __name__ == "__main__":
    sys.exit(not main())
