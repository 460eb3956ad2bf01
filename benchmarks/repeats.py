"""What testing a cluster's workers and repeating their jobs add to the time to a result. It is simulated.

Each run is two proofs in a row, so that the second meets the repeats of the first. The baseline has rechecks alone.
Both start from the best game, since the luck of a warm-up would hide the difference.
"""

import random
import sys
from unittest.mock import patch

from benchmarks.harness import verdict
from benchmarks.simulated_cluster import simulate
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_plans.request import naming, request_of
from gridhunt_puzzles.referee import Problem

PROBLEM, WORKERS, PAIRS = Problem.parse("sums", "7x7"), 8, 6  # one run varies by a tenth, so many are added up


def seconds() -> float:
    best = shipped.entry(PROBLEM)
    assert best
    request = request_of(kind="prove", **naming(PROBLEM), start=best.game.moves, cold=True, warm_start=False)
    random.seed(0)  # the choice of rechecks
    return simulate(request, WORKERS, Settings(), times=2).seconds


def main() -> int:
    before, after = [], []
    for _ in range(PAIRS):
        with (
            patch("gridhunt_worker.attempt.Attempt.mistake_in_trials", return_value=None),
            patch("gridhunt_coordinator.scheduler.endings._begin_repeats"),
        ):
            before.append(seconds())
        after.append(seconds())
        print(f"{PROBLEM} twice, on {WORKERS} workers: {before[-1]:.3f} s, then {after[-1]:.3f} s", flush=True)
    met = verdict("the ratio of the total times to the result", sum(after) / sum(before), at_most=1.2, goal=1.05)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
