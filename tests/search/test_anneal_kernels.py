"""The annealer's incremental scores, against the referee's."""

import random
from itertools import combinations

import numpy as np
import pytest

from gridhunt_kernels.bits import random_state
from gridhunt_kernels.jit import kernel
from gridhunt_kernels.sums.anneal import minimiser, walk
from gridhunt_kernels.sums.anneal.board import lay_out
from gridhunt_kernels.sums.anneal.maximiser import MaximisingJob, as_played
from gridhunt_kernels.sums.anneal.minimiser import lowest_first, trunk
from gridhunt_kernels.sums.record_search import polished
from gridhunt_plans.protocol import SearchArgs, Task
from gridhunt_puzzles.referee import Problem
from tests.reference import random_graph

BOARDS = ["1x4", "5x5", "hex:3", "torus:4x4", random_graph(random.Random(0), 20, 150)]


@kernel
def make_move(layout, state, move, least):
    score = walk.rewind(layout, state)
    for position in range(layout.size - 1, move[3] - 1, -1):
        walk.pass_cell(layout, state, position)
    return walk.attempt(layout, state, move, score, least)


@kernel
def guess_reversal(layout, state, low, top):
    walk.rewind(layout, state)
    walk.weigh(layout, state, 0, layout.size)
    first = walk.strength(layout, state, 2 * low, 2 * top)
    return first * walk.strength(layout, state, 2 * low + 1, 2 * top + 1)


def moved(order, kind, low, middle, top):
    x, y = order[low:middle], order[middle:top]
    x, y = x[::-1] if kind & walk.Move.FLIP_X else x, y[::-1] if kind & walk.Move.FLIP_Y else y
    return order[:low] + (y + x if kind & walk.Move.EXCHANGE else x + y) + order[top:]


def job_for(problem, prefix=()):
    return MaximisingJob(Task(problem, SearchArgs(prefix=prefix, seed=0, effort=0)))


@pytest.mark.parametrize("board", BOARDS, ids=range(len(BOARDS)))
@pytest.mark.parametrize("puzzle", ["sums", "sums-two-seeds", "sums-one-seed"])
def test_a_move_scored_from_its_window_scores_as_the_whole_game_does(puzzle, board):
    problem, rng = Problem.parse(puzzle, board), random.Random(1)
    size, fixed = problem.board.size, int(puzzle == "sums-one-seed")
    job, state = job_for(problem), walk.SumsWalk.blank(size)
    layout = lay_out(job)
    for _ in range(100):
        state.order[:] = job.random_game(hot_run=False)
        top = rng.randint(3, size)
        move = (rng.randrange(8), *sorted(rng.sample(range(fixed, top), 2)), top)
        before = state.order.tolist()
        assert make_move(layout, state, move, np.inf) == -1
        assert state.order.tolist() == before
        score = make_move(layout, state, move, 0.0)
        assert state.order.tolist() == moved(before, *move)
        game = problem.replay(as_played(layout, state.order))
        assert score == game.values[game.order[-1]]


def test_joints_predict_what_a_reversal_is_worth():
    problem = Problem.parse("sums", "8x8")
    layout, state = lay_out(job_for(problem, (0, 8))), walk.SumsWalk.blank(64)
    grid, order = np.arange(64).reshape(8, 8), []
    while grid.size:  # a spiral, two cells wide
        order += grid[:2].T.flatten().tolist()
        grid = np.rot90(grid[2:])
    state.order[:] = order
    score, errors = problem.replay(order).score, []
    for low, top in combinations(range(5, 60), 2):
        truth = problem.replay(moved(order, walk.Move.REVERSE, low, top, top)).score / score
        guess = guess_reversal(layout, state, low, top)
        if top - low > 8 and max(truth, guess) > 0.2:
            errors.append(abs(guess - truth))
    assert len(errors) > 10
    assert max(errors) < 0.15


@pytest.mark.parametrize("board", BOARDS[1:], ids=range(1, len(BOARDS)))
@pytest.mark.parametrize("puzzle", ["sums-min", "sums-min-connected"])
def test_values_kept_by_propagation_are_the_referees(puzzle, board):
    problem = Problem.parse(puzzle, board)
    layout, table = lay_out(job_for(problem)), minimiser.new_times(problem.board.size, random_state(0))
    start = np.array(job_for(problem).random_game(hot_run=False))
    best, _ = minimiser.anneal(layout, table, start, minimiser.SumsEnergy(0.3, 0.3, 0.5, 20_000), np.inf)
    assert list(problem.replay(np.argsort(table.time)).values) == table.value.tolist()
    assert problem.replay(np.argsort(table.best_time)).score == best < problem.replay(start).score


def test_the_polish_sees_digits_that_a_double_does_not():
    problem = Problem.parse("sums", "4x60")
    out = [60 * row + column for column in range(60) for row in (0, 1)]
    back = [60 * row + column for column in range(59, -1, -1) for row in (2, 3)]
    game = problem.replay(out + back)
    while (better := problem.replay(polished(game, 0))).score > game.score:
        game = better
    assert better.score == game.score
    spoiled = problem.replay(moved(game.order, walk.Move.EXCHANGE, 10, 11, 12))
    assert 0 < (game.score - spoiled.score) * 2**60 < game.score
    assert problem.replay(polished(spoiled, 0)).score == game.score


def test_greedy_games_on_a_large_board_are_regular_enough_to_stay_small():
    problem = Problem.parse("sums-min-connected", "21x21")
    by_rows, by_columns = list(range(441)), [21 * column + row for row, column in problem.board.cells]
    opening = trunk(problem.board, (21,), by_columns)
    assert set(problem.play(opening)) == {None, 1}
    assert problem.replay(lowest_first(problem.board, opening, by_rows, connected=True, spaced=True)).score == 18
    assert Problem.parse("sums-min", "21x21").replay(lowest_first(problem.board, (), by_rows, False)).score == 18
