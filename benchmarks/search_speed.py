"""How much sooner the record search reaches a score: than the first release did, and with more workers.

The release is taken from this repository's history. The workers are simulated. `--long` is the form that the targets
name, and takes about an hour.
"""

import argparse
import io
import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.harness import GRIDHUNT, HERE, environment, run_cold, verdict
from benchmarks.simulated_cluster import simulate
from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.referee import Problem

RELEASE = "8e8bc77"
PACKAGES = (".", "coordinator", "worker", "kernels", "families", "plans", "puzzles")
WORKERS = 16
PATIENCE = 600  # simulated seconds


def released_score(checkout: Path, board: str, seed: int, seconds: float) -> int:
    with tempfile.TemporaryDirectory() as home:
        settings = {**environment(home), "PYTHONPATH": ":".join(str(checkout / folder) for folder in PACKAGES)}
        command = [*GRIDHUNT, *f"search sums {board} --workers 1 --seed {seed} --time {seconds}s --cold --json".split()]
        output = subprocess.run(command, env=settings, cwd=home, capture_output=True, check=True).stdout
    return from_text(json.loads(output)["score"])


def sooner_than_released(checkout: Path, board: str, seeds: range, seconds: float) -> bool:
    target = to_text(statistics.median_high(released_score(checkout, board, seed, seconds) for seed in seeds))
    options = f"search sums {board} --workers 1 --time {seconds}s --target {target} --seed".split()
    took = statistics.median(run_cold(*options, str(seed))["seconds"] for seed in seeds)
    return verdict(f"{board}: seconds to the release's median score in {seconds:g} s", took, at_most=seconds / 10)


def sooner_with_workers(board: str, seeds: range, shortfall: int) -> bool:
    """Each figure is the total time over the seeds, to come within so many thousandths of the atlas."""
    entry, totals = shipped.entry(Problem.parse("sums", board)), []
    assert entry is not None
    target = to_text(entry.game.score * (1000 - shortfall) // 1000)
    for workers in (1, WORKERS):
        requests = [
            SearchRequest(puzzle="sums", board=board, seed=seed, target=target, time=PATIENCE, cold=True)
            for seed in seeds
        ]
        times = [round(simulate(request, workers).seconds, 2) for request in requests]
        print(f"{board} on {workers} simulated workers: {times} s", flush=True)
        totals.append(sum(times))
    ratio, what = totals[0] / totals[1], f"{board}: times as soon on {WORKERS} simulated workers as on one"
    return verdict(what, ratio, at_least=10)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--first-seed", type=int, default=201)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + 12)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        if args.long:
            met = [sooner_than_released(Path(folder), f"{n}x{n}", seeds[:3], 100) for n in range(11, 17)]
        else:
            met = [sooner_than_released(Path(folder), "14x14", seeds[:1], 20)]
    seeds = seeds if args.long else seeds[:6]
    return all([*met, sooner_with_workers("16x16", seeds, 1), sooner_with_workers("24x24", seeds, 50)])


if __name__ == "__main__":
    sys.exit(not main())
