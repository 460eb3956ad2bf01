"""The certificate of a minimising bound. It can run to megabytes, so it is made afresh and never stored."""

from graphlib import CycleError, TopologicalSorter

from pysat.solvers import Cadical195

from gridhunt_checker.claims import Claim
from gridhunt_checker.errors import Refuted
from gridhunt_checker.minimising import Formula
from gridhunt_families.sums.min_proof.questions import SOLVER, Question
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import Json, as_json
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.orientations import placed_within
from gridhunt_puzzles.referee import Game


def refutation_for(game: Game, bound: str, manifest: Json) -> dict[str, Json]:
    """Fields to add to the manifest. Raises Refuted and Unusable."""
    if int(bound) <= 1:
        return {}
    board, cells = game.problem.board, _cells(game.problem.board, Manifest.model_validate(manifest))
    formula = Formula(Claim(game.problem.rules.name, board.spec, board.neighbours, "", bound, []), cells)
    loops: list[list[int]] = []
    while True:  # a proof that is logged while clauses are being added may not check, so the last run adds none
        known = len(loops)
        with Cadical195(formula.clauses + list(map(formula.no_loop, loops)), with_proof=True) as solver:
            while solver.solve():
                loop = _loop_in(formula, set(solver.get_model()))
                loops += [loop, loop[::-1]]
                solver.append_formula(map(formula.no_loop, loops[-2:]))
            if len(loops) == known:
                return {"refutation": as_json({"cells": cells, "loops": loops, "drup": solver.get_proof()})}


def _cells(board: Board, manifest: Manifest) -> list[int]:
    """Those of the board that the proof is about."""
    proved = manifest.problem
    asked = [Question.model_validate(goal.args).cells for goal in manifest.goals if goal.solver == SOLVER]
    if image := placed_within(proved, board):
        return sorted(image[cell] for cell in (asked[-1] if asked else range(proved.board.size)))
    return list(range(board.size))


def _loop_in(formula: Formula, model: set[int]) -> list[int]:
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for (earlier, later), literal in formula.before.items():
        if literal in model:
            sorter.add(later, earlier)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1][1:])
    raise Refuted(f"the cells that its proof is about can be filled within {formula.limit}")
