"""What testing a cluster's workers and repeating their jobs add to the time to a result. It is simulated.

Each run is two proofs in a row, so that the second meets the repeats of the first. The baseline has rechecks alone.
"""

import sys
from statistics import median
from unittest.mock import patch

from benchmarks.harness import verdict
from benchmarks.simulated_cluster import simulate
from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_plans.request import request_of

PUZZLE, BOARD, WORKERS, PAIRS = "sums", "7x7", 8, 3


def seconds(seed: int) -> float:
    request = request_of(kind="prove", puzzle=PUZZLE, board=BOARD, cold=True, seed=seed)
    return simulate(request, WORKERS, Settings(), times=2).seconds


def main() -> int:
    simulate(request_of(kind="prove", puzzle=PUZZLE, board="5x5", cold=True), WORKERS)  # fills the caches
    ratios = []
    for seed in range(PAIRS):
        with (
            patch("gridhunt_worker.attempt.Trials.mistake", return_value=None),
            patch("gridhunt_coordinator.scheduler.endings._begin_repeats"),
        ):
            before = seconds(seed)
        ratios.append((after := seconds(seed)) / before)
        print(
            f"{PUZZLE} {BOARD} twice, on {WORKERS} workers: {before:.3f} s, then {after:.3f} s",
            flush=True,
        )
    return 0 if verdict("the median ratio of the times to the result", median(ratios), at_most=1.05) else 1


if __name__ == "__main__":
    sys.exit(main())
