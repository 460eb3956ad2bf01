"""The proofs of both Differences puzzles, cold: real ones on 2 workers, and their speed-up on simulated clusters."""

import argparse
import json
import sys

from benchmarks.harness import run_cold, verdict
from benchmarks.simulated_cluster import describe, simulate, time_left_holds
from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.referee import Problem
from tests.reference import DATA

SQUARES = [("differences", f"{n}x{n}") for n in range(8, 12)] + [("differences-product", f"{n}x{n}") for n in (8, 9)]
SQUARE_SECONDS, WIDE_SECONDS = 60, 20
SPEED_UPS = {8: 6, 64: 20}  # by workers
SCALED = [("differences", "9x9"), ("differences", "10x10")]
LONG_SCALED = ("differences", "4x16")


def prove(problem: Problem, score: str, seconds: float) -> bool:
    board = problem.board
    neighbours = ("--neighbours", board.neighbours) if board.neighbours else ()
    result = run_cold("prove", problem.rules.name, board.spec, *neighbours, "--workers", "2")
    print(f"{problem}: {result['status']} after {result['nodes']:,} nodes")
    proved = (result["status"], result["score"]) == ("optimal", score)
    return verdict(f"seconds to prove {problem}", result["seconds"], at_most=seconds) and proved


def scale(puzzle: str, board: str) -> bool:
    request = SearchRequest(kind="prove", puzzle=puzzle, board=board, cold=True, seed=1)
    print(describe(1, one := simulate(request, 1)))
    met = [time_left_holds(one)] if one.seconds > 20 else []  # no time left is given in the first 2 s
    for workers, target in SPEED_UPS.items():
        print(describe(workers, run := simulate(request, workers)))
        what = f"{puzzle} {board}, speed-up on {workers} simulated workers"
        met.append(verdict(what, one.seconds / run.seconds, at_least=target))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="also scale a proof that takes one worker about a minute")
    options, met = parser.parse_args(), []
    for names in SQUARES:
        entry = shipped.entry(problem := Problem.parse(*names))
        met.append(entry is not None and prove(problem, entry.score, SQUARE_SECONDS))
    for wide in json.loads((DATA / "wide-boards.json").read_text()):
        if wide["puzzle"].startswith("differences"):
            problem = Problem.parse(wide["puzzle"], wide["board"], wide["neighbours"])
            met.append(prove(problem, wide["score"], WIDE_SECONDS))
    simulate(SearchRequest(kind="prove", puzzle="differences", board="7x7", cold=True, seed=1), 1)  # loads kernels
    met += [scale(*names) for names in SCALED + [LONG_SCALED] * options.long]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
