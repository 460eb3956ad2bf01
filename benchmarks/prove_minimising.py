"""The minimising proofs, cold on 2 workers: 8x8 beside baselines/minimise_by_sat.py, and rectangles up to 12x12.

The baseline only refutes 17. gridhunt's time includes starting up, finding the game, and the lower limits.
"""

import subprocess
import sys
import time
from itertools import product
from math import inf

from benchmarks.harness import HERE, run_cold, verdict

FORMS = ("sums-min", "sums-min-connected")
RECTANGLES = ("5x12", "7x12", "12x12")


def seconds_to_prove(puzzle: str, board: str) -> float:
    began = time.monotonic()
    result = run_cold("prove", puzzle, board, "--workers", "2", "--time", "120s")
    seconds = time.monotonic() - began
    print(f"{puzzle} {board}: {result['score']}, {result['status']}, in {seconds:.1f} s", flush=True)
    return seconds if result["status"] == "optimal" else inf


def main() -> int:
    seconds_to_prove(FORMS[1], "9x9")  # compiles the record search
    began = time.monotonic()
    subprocess.run([sys.executable, HERE / "baselines" / "minimise_by_sat.py", "8", "8", "17"], check=True)
    baseline = time.monotonic() - began
    ratio = seconds_to_prove(FORMS[0], "8x8") / baseline
    slowest = max(seconds_to_prove(puzzle, board) for puzzle, board in product(FORMS, RECTANGLES))
    met = [
        verdict("8x8, as a multiple of the baseline's time", ratio, at_most=2, goal=1.5),
        verdict("seconds for the slowest rectangle", slowest, at_most=20, goal=60),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
