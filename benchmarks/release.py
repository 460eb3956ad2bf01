"""The 8x8 Sums search and proof beside the last release, which is taken from this repository's history.

The two take turns, so that a change in the machine's speed meets both alike.
"""

import io
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import HERE, run_cold, verdict
from benchmarks.time_to_record import BEST

RELEASE = "057a344"


def time_over_release(checkout: Path, commands: Iterable[str]) -> float:
    totals = {checkout: 0.0, HERE.parent: 0.0}
    for turn, command in enumerate(commands):
        for sources in list(totals)[:: (-1) ** turn]:
            result = run_cold(*command.split(), sources=sources)
            if int(result["score"]) != BEST[8]:
                raise RuntimeError(f"{command} ended with the score {result['score']}")
            totals[sources] += result["seconds"]
    print(f"{totals[HERE.parent]:.1f} s, and {totals[checkout]:.1f} s for {RELEASE}")
    return totals[HERE.parent] / totals[checkout]


def main() -> bool:
    checkout = HERE.parent / "build" / RELEASE  # kept, and with it the release's compiled kernels
    if not checkout.exists():
        archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(checkout, filter="data")
    searches = [f"search sums 8x8 --workers 1 --time 60s --target {BEST[8]} --seed {seed}" for seed in range(1, 17)]
    proofs = [f"prove sums 8x8 --workers 2 --seed {seed}" for seed in (1, 2)]
    ratios = {"search": time_over_release(checkout, searches), "proof": time_over_release(checkout, proofs)}
    met = [verdict(f"8x8 {name}, time over {RELEASE}'s", ratio, at_most=1.05) for name, ratio in ratios.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
