"""The general engines on the four examples, cold, beside short programs in C++."""

import os
import re
import subprocess
import sys
import tempfile
import time
from statistics import median
from typing import Any
from unittest.mock import patch

from benchmarks.harness import HERE, build_baseline, run_cold, verdict
from benchmarks.simulated_cluster import simulate
from gridhunt_families.plugins import files
from gridhunt_kernels.general import exact
from gridhunt_plans.request import SearchRequest, request_of

EXAMPLES = HERE.parent / "examples"
SEARCHES = [  # the example, the board, the seconds allowed, the floor and the goal
    *(("snake.py", f"{side}x{side}", 60, best, best) for side, best in ((13, 107), (14, 123), (15, 142))),
    ("no_squares.py", "10x10", 60, 61, 61),
    ("no_squares.py", "14x14", 60, 110, 110),
    ("no_squares.py", "20x20", 60, 207, 207),
    ("stones.py:3", "15x15", 10, 28, 28),
    ("stones.py:4", "15x15", 10, 36, 38),
    ("stones.py:5", "17x17", 20, 45, 49),
    ("stones.py:6", "19x19", 20, 50, 60),
]


def run(command: str, example: str, board: str, *options: object, workers: int = 1) -> dict[str, Any]:
    return run_cold(command, str(EXAMPLES / example), board, "--workers", str(workers), *map(str, options))


def baseline(name: str, *arguments: str) -> tuple[int, float]:
    """Its score and its seconds."""
    program = build_baseline(name)
    assert program
    said = subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout
    return int(said.split()[0]), float(re.findall(r"([0-9.]+) s\b", said)[0])


def simulated_seconds(request: SearchRequest, workers: int) -> float:
    """Simulated workers share one process, and so one table of searched states. Each run starts with it empty."""
    exact._shared.cache_clear()
    return simulate(request, workers).seconds


def speed_up(example: str, workers: int, seeds: int, **fields: Any) -> float:
    requests = [request_of(puzzle=files.load(EXAMPLES / example), cold=True, seed=n, **fields) for n in range(seeds)]
    one, many = (median(simulated_seconds(request, count) for request in requests) for count in (1, workers))
    print(f"{example} {fields['board']}: {one:.2f} simulated seconds on 1 worker, and {many:.2f} on {workers}")
    return one / many


def main() -> int:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, XDG_CACHE_HOME=cache):
        began = time.monotonic()
        run("search", "forest.py", "8x8", "--target", 10**6)
        met = [verdict("seconds to a first game, with nothing compiled", time.monotonic() - began, at_most=12, goal=20)]
    (length, theirs), snake = baseline("snake", "9"), run("prove", "snake.py", "9x9")
    assert (snake["status"], int(snake["score"]), length) == ("optimal", 53, 53)
    met.append(verdict("snake 9x9: the proof's time over snake.cpp's", snake["seconds"] / theirs, at_most=1))
    figure = speed_up("snake.py", 8, 1, kind="prove", board="9x9")
    met.append(verdict("snake 9x9: speed-up of the proof on 8 simulated workers", figure, at_least=5, goal=6))
    for example, board, seconds, floor, goal in SEARCHES:
        found = run("search", example, board, "--time", f"{seconds}s", "--target", goal, "--seed", 1)
        what = f"{example} {board}: score after {found['seconds']:.1f} s"
        met.append(verdict(what, int(found["score"]), at_least=floor, goal=goal))
    print("forest.cpp with a width of 10,000 finds {} on 8x8 in {} s".format(*baseline("forest", "8", "10000")))
    forest = run("search", "forest.py", "8x8", "--time", "120s", "--target", 466, "--seed", 1, workers=2)
    met.append(verdict(f"forest 8x8: score after {forest['seconds']:.1f} s", int(forest["score"]), at_most=466))
    for board, target, seeds, least in (("8x8", "466", 15, 1.0), ("11x11", "2385", 3, 2.0)):
        figure = speed_up("forest.py", 16, seeds, board=board, target=target, time=10)
        met.append(verdict(f"forest {board}: {target} sooner on 16 simulated workers", figure, at_least=least, goal=8))
    proof = run("prove", "forest.py", "5x5")
    assert (proof["status"], int(proof["score"])) == ("optimal", 68)
    met.append(verdict("forest 5x5: millions of nodes in the proof", proof["nodes"] / 1e6, at_most=4, goal=32))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
