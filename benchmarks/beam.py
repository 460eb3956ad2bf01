"""How near `--method beam` alone comes to the best 8x8 Sums game, cold, on two workers."""

import argparse
import sys

from benchmarks.harness import run_cold, verdict
from benchmarks.time_to_record import BEST


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", default="30s")
    options = f"--method beam --workers 2 --seed 1 --time {parser.parse_args().time} --target {BEST[8]}"
    result = run_cold("search", "sums", "8x8", *options.split())
    print(f"beam: {result['score']} after {result['seconds_to_best']:.1f} s")
    return verdict("per cent short of the 8x8 record", 100 * (1 - int(result["score"]) / BEST[8]), at_most=3)


if __name__ == "__main__":
    sys.exit(not main())
