"""The search against the published scores, the yardsticks and baselines/anneal.cpp, cold.

Published scores and yardsticks up to 10x10 must be matched, and larger yardsticks beaten, on two workers. Each search
stops at its target. anneal.cpp then races one worker for equal time.
"""

import argparse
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

PARTS = ("published", "yardsticks", "race")
MATCHED_CELLS = 100


def ratio(score: int, to: int) -> float:
    return math.exp(math.log(score) - math.log(to))


def reaches(entry: dict[str, Any], seconds: float, seed: int) -> bool:
    problem, known = Problem.parse(entry["puzzle"], entry["board"], entry["neighbours"]), from_text(entry["score"])
    beat = problem.board.size > MATCHED_CELLS
    options = f"--workers 2 --seed {seed} --time {seconds}s --target {to_text(known + beat)}".split()
    options += ["--neighbours", entry["neighbours"]] if entry["neighbours"] else []
    result = run_cold("search", entry["puzzle"], entry["board"], *options)
    score = from_text(result["score"])
    met = score >= known + beat
    figure = f"{ratio(score, known):.4f} times it after {result['seconds_to_best']:.1f} s"
    print(f"{'met   ' if met else 'MISSED'} {'beat' if beat else 'match'} {problem}: {figure}", flush=True)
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
    for side in (12, 16, 24):
        options = f"--workers 1 --seed {seed} --time {seconds}s".split()
        ours = from_text(run_cold("search", "sums", f"{side}x{side}", *options)["score"])
        theirs = baseline_score(program, side, seconds, seed)
        if theirs is None:
            print(f"met    sums {side}x{side}: {to_text(ours)}; anneal.cpp had no game in twice {seconds:g} s")
            yield True
        else:
            what = f"sums {side}x{side}, times the score of anneal.cpp in {seconds:g} s"
            yield verdict(what, ratio(ours, theirs), at_least=1) and ours > theirs


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--puzzle", default="", help="only the puzzles whose names begin with this")
    parser.add_argument("--seconds", type=float, default=60, help="to reach each score")
    parser.add_argument("--race-seconds", type=float, default=8, help="anneal.cpp needs minutes for one 24x24 game")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    lists = {"published": files("gridhunt_coordinator") / "data/published.json", "yardsticks": HERE / "yardsticks.json"}
    met = []
    for part in [args.only] if args.only else PARTS:
        print(f"{part}:")
        if part == "race":
            met += list(race(args.race_seconds, args.seed))
        else:
            entries = [
                entry for entry in json.loads(lists[part].read_text()) if entry["puzzle"].startswith(args.puzzle)
            ]
            met += [reaches(entry, args.seconds, args.seed) for entry in entries]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
