"""The beam and the annealer."""

import math

import numpy as np
import pytest

from gridhunt_kernels.bits import random_state
from gridhunt_kernels.differences.anneal import PathWalk, anneal
from gridhunt_kernels.differences.paths import path_board, path_of
from gridhunt_plans.protocol import Task
from gridhunt_puzzles.referee import Problem
from tests.inline import run_job
from tests.paths.plain import PUZZLES, every_game, optimum, problems

both_solvers = pytest.mark.parametrize("solver", ["paths.beam", "paths.anneal"])
both_puzzles = pytest.mark.parametrize("puzzle", PUZZLES)


def best(solver, problem, effort, prefix=(), start=None, seed=1, max_steps=None):
    args = {"prefix": list(prefix), "seed": seed, "start": start and list(start), "effort": effort}
    return problem.replay(run_job(solver, Task(problem, args), max_steps=max_steps).games[-1])


@both_puzzles
@pytest.mark.parametrize(("solver", "effort"), [("paths.beam", 0.05), ("paths.anneal", 0.02)])
def test_small_boards_reach_their_optimum(solver, effort, puzzle):
    for problem in problems(puzzle):
        assert best(solver, problem, effort).score == optimum(problem), problem.board.spec


@both_solvers
def test_every_prefix_is_kept_and_a_start_is_never_made_worse(solver):
    for problem in problems("differences")[::3]:
        game = every_game(problem)[-1]
        for moves in range(len(game.order) + 1):
            prefix = game.order[:moves]
            assert best(solver, problem, 0.001, prefix).order[:moves] == prefix
            improved = best(solver, problem, 0.001, prefix, game.order)
            assert improved.order[:moves] == prefix
            assert improved.score >= game.score


@both_solvers
def test_the_seed_decides_the_game(solver):
    problem = Problem.parse("differences-product", "9x11", "king")
    first, again, other = (best(solver, problem, 0.02, seed=seed).order for seed in (5, 5, 6))
    assert first == again != other


@both_solvers
@pytest.mark.parametrize("board", ["32x32", "torus:32x32", "1x1024", "hex:18"])
def test_one_step_gives_a_game_on_the_largest_boards(solver, board):
    problem = Problem.parse("differences", board)
    assert len(best(solver, problem, 100, max_steps=1).order) > problem.board.size / 2


@pytest.mark.parametrize(("board", "score"), [("8x8", 1820), ("12x12", 9139), ("16x16", 25205)])
def test_the_beam_reaches_the_yardsticks(board, score):
    assert best("paths.beam", Problem.parse("differences", board), 0.5).score >= score


@both_puzzles
@pytest.mark.parametrize("board", [("4x5", "edge"), ("4x4", "king"), ("hex:3", None)])
def test_the_annealer_keeps_a_path_and_agrees_with_the_referee_on_its_worth(puzzle, board):
    problem = Problem.parse(puzzle, *board)
    arrays, size = path_board(problem), problem.board.size
    walk = PathWalk(*np.zeros((2, size), np.uint16), *np.zeros((3, size), np.int16), 0, random_state(0))
    length, seen = 1, set()
    for _ in range(300):
        length, found, _ = anneal(arrays, walk, length, -1.0, 30.0, 3_000)
        if found >= 0:
            values = problem.play(path_of(walk.best_places))
            differences = [abs(values[a] - values[b]) for a, b in problem.board.edges if values[a] and values[b]]
            worth = arrays.slope * sum(differences) if puzzle == "differences" else math.log(math.prod(differences))
            assert found == pytest.approx(worth)
            seen.add(tuple(values))
    assert len(seen) > 100
