"""Whether cold searches of large boards agree from seed to seed.

The score to reach is the atlas's, or else that of a first search, and the other searches stop there. By default they
have one simulated worker, and those that cannot stop early have a fifth of their time or less. `--long` is the form
that the targets name, on two real workers, and takes about an hour.
"""

import argparse
import sys
from collections.abc import Callable
from fractions import Fraction
from shlex import split

from benchmarks.harness import run_cold, verdict
from benchmarks.simulated_cluster import simulate
from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import SearchRequest, naming
from gridhunt_puzzles.digits import from_text, text_or_none
from gridhunt_puzzles.referee import Problem

SQUARES = [f"sums {side}x{side}" for side in range(10, 15)]
OTHERS = ["sums 9x17", "sums 13x18", "sums-one-seed 12x12", "sums hex:6", "sums hex:7", "sums 11x11 edge"]
SPREADS = {"sums 16x16": (1, 3), "sums 24x24": (5, 60)}  # per cent, and the seconds of the short form

Runner = Callable[[SearchRequest], tuple[int, float]]  # gives the score, and the seconds that it took to find


def real(request: SearchRequest) -> tuple[int, float]:
    result = run_cold(*split(request.command)[1:], "--workers", "2")
    return from_text(result["score"]), result["seconds_to_best"]


def simulated(request: SearchRequest) -> tuple[int, float]:
    result = simulate(request, 1).result
    return from_text(str(result.score)), result.seconds_to_best or 0


def request_for(name: str, seed: int, seconds: float, target: int | None = None) -> SearchRequest:
    problem = Problem.parse(*name.split())
    return SearchRequest(**naming(problem), seed=seed, time=seconds, target=text_or_none(target), cold=True)


def near_the_best(run: Runner, name: str, seeds: range, first_seconds: float) -> bool:
    entry = shipped.entry(Problem.parse(*name.split()))
    known = entry.game.score if entry else run(request_for(name, seeds.stop, first_seconds))[0]
    runs = [run(request_for(name, seed, 60, known - known // 1000)) for seed in seeds]
    best = max(known, *(score for score, _ in runs))
    hits = sorted(round(took, 1) for score, took in runs if score >= best - best // 1000)
    what = f"{name}: share of seeds within 0.1% of the best in 60 s, after {hits} s"
    return verdict(what, len(hits) / len(runs), at_least=0.9)


def close_together(run: Runner, name: str, seeds: range, seconds: float) -> bool:
    scores = [run(request_for(name, seed, seconds))[0] for seed in seeds]
    if entry := shipped.entry(Problem.parse(*name.split())):
        print(f"{name}: shares of the atlas's score", *(f"{score / entry.game.score:.4f}" for score in scores))
    spread = 100 * float(Fraction(max(scores), min(scores)) - 1)
    return verdict(f"{name}: per cent between {len(seeds)} seeds in {seconds:g} s", spread, at_most=SPREADS[name][0])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--first-seed", type=int, default=201)
    args = parser.parse_args()
    run, seeds = real if args.long else simulated, range(args.first_seed, args.first_seed + 10)
    met = [near_the_best(run, name, seeds, 60 if args.long else 12) for name in SQUARES + OTHERS]
    met += [close_together(run, name, seeds[:5], 300 if args.long else short) for name, (_, short) in SPREADS.items()]
    worst = max(run(request_for("sums-min-connected 24x24", seed, 8, 18))[0] for seed in seeds)
    return all([*met, verdict("sums-min-connected 24x24 in 8 s, at worst", worst, at_most=18)])


if __name__ == "__main__":
    sys.exit(not main())
