"""Fits the Sums beam's ranking to some boards by the cross-entropy method, and prints the corrections for `grid.py`.

python -m scripts.fit_beam_weights 13x13 16x16 19x19 22x22 --seconds 150
"""

import argparse
import itertools
import math
import time

import numpy as np

from gridhunt_kernels.sums.beam.grid import BITS, GENERAL, Weights, beam_grid
from gridhunt_kernels.sums.beam.solver import Beam
from gridhunt_plans.protocol import SearchArgs, Task
from gridhunt_puzzles.referee import Problem

WIDTH, POPULATION, ELITE = 300, 40, 10


def log_score(problem: Problem, weights: Weights) -> float:
    beam = Beam(Task(problem, SearchArgs(seed=0, effort=0)))
    return math.log(problem.replay(beam.finish((0,), weights, WIDTH, remembered=2)).score)


def fit(problems: list[Problem], seconds: float) -> Weights:
    rng, weights = np.random.default_rng(0), Weights.for_board(problems[0].board)
    began = time.process_time()
    for problem in itertools.cycle(problems):
        progress = (time.process_time() - began) / seconds
        if progress >= 1:
            break
        tried = [weights.varied(rng, 1.2 - 0.7 * progress) for _ in range(POPULATION)]
        scores = np.array([log_score(problem, each) for each in tried])
        elite = [tried[index]._asdict() for index in np.argsort(-scores)[:ELITE]]
        weights = weights.towards(Weights(**{name: np.mean([each[name] for each in elite], 0) for name in elite[0]}))
        print(f"{problem}: log score {np.median(scores):.3f} at the median, {scores.max():.3f} at best", flush=True)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="+")
    parser.add_argument("--neighbours")
    parser.add_argument("--seconds", type=float, default=100)
    args = parser.parse_args()
    problems = [Problem.parse("sums", board, args.neighbours) for board in args.boards]
    weights, grid = fit(problems, args.seconds), beam_grid(problems[0].board)
    inner = int(grid.degree.argmax())
    kind, count = grid.kind[inner], 2 ** int(grid.degree[inner])
    met = sorted(
        set(zip(*(row[:count].tolist() for row in (BITS.sum(1), grid.links[kind], grid.forks[kind])), strict=True))
    )
    print({pattern: round(float((weights.cells - GENERAL)[pattern]), 3) for pattern in met})
    print(f"second={weights.second:.2f}, fork={weights.fork:.2f}")


if __name__ == "__main__":
    main()
