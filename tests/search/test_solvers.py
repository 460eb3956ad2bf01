"""What `sums.anneal` and `sums.beam` promise, on boards of every kind."""

import random

import pytest

from gridhunt_families.sums.rules import SUMS
from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import solver_for
from gridhunt_puzzles.referee import Problem
from tests.inline import run_job
from tests.reference import all_games, exact_values, random_graph, random_shape

PUZZLES = [rules.name for rules in SUMS]
SOLVERS = ["sums.anneal", "sums.beam"]
STAR = f"graph:[{','.join(f'0-{leaf}' for leaf in range(1, 1024))}]"
CLIQUE = f"graph:[{','.join(f'{a}-{b}' for a in range(256) for b in range(a))}]"


def with_solvers(puzzles):
    return [(solver, puzzle) for solver in SOLVERS for puzzle in puzzles if "min" not in puzzle or "anneal" in solver]


def task(problem, prefix=(), seed=0, start=None, effort=0.01):
    return Task(problem, {"prefix": list(prefix), "seed": seed, "start": start and list(start), "effort": effort})


def best_game(solver, problem, max_steps=None, **args):
    return problem.replay(run_job(solver, task(problem, **args), max_steps=max_steps).games[-1])


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_annealing_finds_every_reference_optimum(puzzle):
    for problem, optimum in exact_values(puzzle):
        scores = (best_game("sums.anneal", problem, seed=seed, effort=0.02).score for seed in range(20))
        assert int(optimum) in scores, problem


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_annealing_matches_enumeration_after_a_prefix_on_odd_boards(puzzle):
    rng = random.Random(puzzle)
    for board in (random_shape(rng, 7), random_graph(rng, 7, 1), random_graph(rng, 7, 6)):
        problem = Problem.parse(puzzle, board)
        prefix = next(all_games(problem)).order[:2]
        scores = [game.score for game in all_games(problem, prefix)]
        assert best_game("sums.anneal", problem, prefix=prefix).score == problem.loosest(scores)


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_optimum_with_many_isolated_cells_is_reached(solver):
    star = Problem.parse("sums", "graph:[0-1,0-2,0-3,0-4,0-5,0-6]")
    assert best_game(solver, star).score == 6


@pytest.mark.parametrize(("solver", "puzzle"), with_solvers(PUZZLES))
@pytest.mark.parametrize("board", ["1x2", "1x3", "2x2", "1x9", "hex:3"])
def test_games_keep_a_prefix_of_any_length_and_never_fall_below_their_start(solver, puzzle, board):
    problem = Problem.parse(puzzle, board)
    start = problem.replay(range(problem.board.size))
    for length in {0, 1, 2, 3, problem.board.size - 2, problem.board.size - 1, problem.board.size}:
        prefix = start.order[:length]
        assert best_game(solver, problem, prefix=prefix, effort=0.002).order[:length] == prefix
        game = best_game(solver, problem, prefix=prefix, start=start.order, effort=0.002)
        assert game.order[:length] == prefix
        assert not problem.better(start.score, game.score)


@pytest.mark.parametrize(("solver", "puzzle"), with_solvers(["sums", "sums-min-connected"]))
def test_a_single_cell_scores_one(solver, puzzle):
    assert best_game(solver, Problem.parse(puzzle, "1x1")).score == 1


@pytest.mark.parametrize(("solver", "puzzle"), with_solvers(["sums", "sums-min-connected"]))
@pytest.mark.parametrize("board", ["32x32", STAR, CLIQUE], ids=["square", "star", "clique"])
def test_the_first_step_of_a_long_job_has_a_game_on_the_largest_boards(solver, puzzle, board):
    problem = Problem.parse(puzzle, board)
    running = solver_for(solver, task(problem, effort=60))
    running.step(None)
    score = problem.replay(running.outcome().games[-1]).score
    assert score == 2**254 if board == CLIQUE else score >= 1


@pytest.mark.parametrize(("solver", "puzzle"), with_solvers(["sums", "sums-min"]))
def test_the_seed_alone_decides_the_game(solver, puzzle):
    problem = Problem.parse(puzzle, "9x9")
    first, again, other = (best_game(solver, problem, seed=seed).order for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("solver", "board", "least"),
    [
        ("sums.anneal", "7x7", 177453149747),
        ("sums.anneal", "8x8", 641588664990199),
        ("sums.beam", "8x8", 641588664990199 * 97 // 100),
        ("sums.beam", "16x16", 4672177509241171309624212915764487177215657307840332795399290),
    ],
)
def test_a_few_short_jobs_reach_the_known_scores(solver, board, least):
    problem = Problem.parse("sums", board)
    assert any(best_game(solver, problem, seed=seed, effort=0.5).score >= least for seed in range(12))


@pytest.mark.parametrize("board", ["24x24", "17x22", "31x31"])
def test_a_connected_game_on_a_large_board_stays_within_18(board):
    problem = Problem.parse("sums-min-connected", board)
    assert any(best_game("sums.anneal", problem, seed=seed, effort=0.3).score <= 18 for seed in range(4))
