"""Time to the best 8x8 and 7x7 Sums games, cold, on one core, beside baselines/anneal.cpp.

Each figure is the total time over all the seeds, divided by the number of them that hit.
"""

import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import build_baseline, run_cold, verdict

BEST = {7: 177453149747, 8: 641588664990199}
PATIENCE, BEAM_PATIENCE = 30, 3  # seconds for one seed

Run = tuple[float, bool]  # its seconds, and whether it hit


def baseline_run(program: Path, side: int, seed: int) -> Run:
    command = [str(program), *map(str, (side, PATIENCE, seed, BEST[side]))]
    seconds, score = subprocess.check_output(command, text=True).splitlines()[-1].split()[:2]
    return (float(seconds), True) if int(score) >= BEST[side] else (PATIENCE, False)


def our_run(side: int, seed: int, method: str = "auto", patience: int = PATIENCE) -> Run:
    options = f"--method {method} --workers 1 --seed {seed} --time {patience}s --target {BEST[side]}"
    result = run_cold("search", "sums", f"{side}x{side}", *options.split())
    return result["seconds"], int(result["score"]) >= BEST[side]


def seconds_per_hit(name: str, runs: list[Run]) -> float:
    hits = sum(hit for _, hit in runs)
    figure = sum(seconds for seconds, _ in runs) / hits if hits else float("inf")
    median = statistics.median(seconds for seconds, _ in runs)
    print(f"{name}: {hits} hits in {len(runs)} seeds, {figure:.2f} s a hit, median {median:.2f} s", flush=True)
    return figure


def main() -> bool:
    seeds = range(1, 17)
    program = build_baseline("anneal")
    small, large = [our_run(7, seed) for seed in seeds[:3]], [our_run(8, seed) for seed in seeds]
    ours = seconds_per_hit("gridhunt 8x8", large)
    beams = sum(our_run(8, seed, "beam", BEAM_PATIENCE)[1] for seed in seeds)
    met = [
        verdict("seconds to the 7x7 record", seconds_per_hit("gridhunt 7x7", small), at_most=1, goal=10),
        verdict("seconds to the 8x8 record, for the slowest seed", max(large)[0], at_most=3, goal=10),
        verdict(f"seeds whose beam alone gets there in {BEAM_PATIENCE} s", beams, at_least=9, goal=len(seeds)),
    ]
    if program is None:
        print("anneal.cpp does not build here, so there is no ratio")
        return False
    theirs = seconds_per_hit("anneal.cpp 8x8", [baseline_run(program, 8, seed) for seed in seeds])
    return all([*met, verdict("times as fast as anneal.cpp to the 8x8 record", theirs / ours, at_least=12, goal=3)])


if __name__ == "__main__":
    sys.exit(not main())
