"""The proofs of both Differences puzzles, cold: real ones on 2 workers, and their speed-up on simulated clusters."""

import json
import sys

from benchmarks.harness import run_cold, verdict
from benchmarks.simulated_cluster import describe, simulate, time_left_holds
from gridhunt_coordinator.results import shipped
from gridhunt_plans.request import request_of
from gridhunt_puzzles.referee import Problem
from tests.reference import DATA

SQUARES = [("differences", f"{n}x{n}") for n in range(8, 12)] + [("differences-product", f"{n}x{n}") for n in (8, 9)]
SQUARE_SECONDS, WIDE_SECONDS = (8, 60), (3, 20)  # the floor and the goal
SPEED_UPS = {8: (5, 6), 64: (18, 20)}  # by workers: the floor and the goal
SCALED = ("differences", "4x16")  # it takes one worker long enough for more to matter


def prove(problem: Problem, score: str, seconds: tuple[float, float]) -> bool:
    board = problem.board
    neighbours = ("--neighbours", board.neighbours) if board.neighbours else ()
    result = run_cold("prove", problem.rules.name, board.spec, *neighbours, "--workers", "2")
    print(f"{problem}: {result['status']} after {result['nodes']:,} nodes")
    proved = (result["status"], result["score"]) == ("optimal", score)
    return verdict(f"seconds to prove {problem}", result["seconds"], at_most=seconds[0], goal=seconds[1]) and proved


def scale(puzzle: str, board: str) -> bool:
    request = request_of(kind="prove", puzzle=puzzle, board=board, cold=True, seed=1)
    print(describe(1, one := simulate(request, 1)))
    met = [time_left_holds(one)]
    for workers, (floor, goal) in SPEED_UPS.items():
        print(describe(workers, run := simulate(request, workers)))
        what = f"{puzzle} {board}, speed-up on {workers} simulated workers"
        met.append(verdict(what, one.seconds / run.seconds, at_least=floor, goal=goal))
    return all(met)


def main() -> int:
    met = []
    for names in SQUARES:
        entry = shipped.entry(problem := Problem.parse(*names))
        met.append(entry is not None and prove(problem, entry.score, SQUARE_SECONDS))
    for wide in json.loads((DATA / "wide-boards.json").read_text()):
        if wide["puzzle"].startswith("differences"):
            problem = Problem.parse(wide["puzzle"], wide["board"], wide["neighbours"])
            met.append(prove(problem, wide["score"], WIDE_SECONDS))
    simulate(request_of(kind="prove", puzzle="differences", board="7x7", cold=True, seed=1), 1)  # loads kernels
    met.append(scale(*SCALED))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
