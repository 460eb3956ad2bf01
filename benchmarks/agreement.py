"""Whether cold searches of large boards agree from seed to seed.

The score to reach is the atlas's, or else that of a first search, and the other searches stop there. Each has one
simulated worker.
"""

import sys
from fractions import Fraction

from benchmarks.harness import verdict
from benchmarks.simulated_cluster import simulate
from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import SearchRequest, naming, request_of
from gridhunt_puzzles.digits import from_text, text_or_none
from gridhunt_puzzles.referee import Problem

SQUARES = [f"sums {side}x{side}" for side in range(10, 15)]
OTHERS = ["sums 9x17", "sums 13x18", "sums-one-seed 12x12", "sums hex:6", "sums hex:7", "sums 11x11 edge"]
SPREADS = {"sums 16x16": (3, 1, 1), "sums 24x24": (15, 20, 5)}  # seconds, and the floor and the goal in per cent


def run(request: SearchRequest) -> tuple[int, float]:
    """The score, and the seconds that it took to find."""
    result = simulate(request, 1).result
    return from_text(str(result.score)), result.seconds_to_best or 0


def request_for(name: str, seed: int, seconds: float, target: int | None = None) -> SearchRequest:
    problem = Problem.parse(*name.split())
    return request_of(**naming(problem), seed=seed, time=seconds, target=text_or_none(target), cold=True)


def near_the_best(name: str, seeds: range) -> bool:
    entry = shipped.entry(Problem.parse(*name.split()))
    known = entry.game.score if entry else run(request_for(name, seeds.stop, 6))[0]
    runs = [run(request_for(name, seed, 60, known - known // 1000)) for seed in seeds]
    best = max(known, *(score for score, _ in runs))
    hits = sorted(round(took, 1) for score, took in runs if score >= best - best // 1000)
    what = f"{name}: share of seeds within 0.1% of the best in 60 s, after {hits} s"
    return verdict(what, len(hits) / len(runs), at_least=0.9)


def close_together(name: str, seeds: range) -> bool:
    seconds, floor, goal = SPREADS[name]
    scores = [run(request_for(name, seed, seconds))[0] for seed in seeds]
    if entry := shipped.entry(Problem.parse(*name.split())):
        print(f"{name}: shares of the atlas's score", *(f"{score / entry.game.score:.4f}" for score in scores))
    spread = 100 * float(Fraction(max(scores), min(scores)) - 1)
    return verdict(f"{name}: per cent between {len(seeds)} seeds in {seconds:g} s", spread, at_most=floor, goal=goal)


def main() -> bool:
    seeds = range(201, 211)  # the search was not tuned on these
    met = [near_the_best(name, seeds) for name in SQUARES + OTHERS]
    met += [close_together(name, seeds[:5]) for name in SPREADS]
    worst = max(run(request_for("sums-min-connected 24x24", seed, 8, 18))[0] for seed in seeds)
    return all([*met, verdict("sums-min-connected 24x24 in 8 s, at worst", worst, at_most=18)])


if __name__ == "__main__":
    sys.exit(not main())
