import random

import numba
import numpy as np
import pytest

from gridhunt_families.games.nz import PLAYERS
from gridhunt_kernels.games import model, nz, sampler
from gridhunt_kernels.games.analysis import CompiledAnalysis
from gridhunt_kernels.games.stones import EMPTY
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.referee import Problem
from tests.games.twins import begun_at, contested_orders, plain_value, random_position
from tests.reference import random_graph, random_shape

NZ = ["nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"]
MEMORY = 2**22
MOST_TURNS = {"nz-quax": 4, "nz-swapway": 5}  # later pairs make plain minimax slow
TINY_MEMORY = 2**10  # a table of eight entries, so that they are replaced all the time


def answer(analysis, position, aim):
    searching = analysis.bound(list(position.order), aim)
    while True:
        try:
            next(searching)
        except StopIteration as end:
            return end.value


def check_against_plain_minimax(problem, position, memory=MEMORY):
    value, analysis = plain_value(problem, position.order), CompiledAnalysis(problem, memory)
    for aim in (value + 3, value - 2, value + 1, value):
        bound = answer(analysis, position, aim)
        assert aim <= bound <= value if aim <= value else value <= bound < aim, (problem, position.order, aim)
    return value


def test_the_sums_search_agrees_with_plain_minimax_on_any_board():
    rng = random.Random(1)
    boards = ["1x1", "1x6", "3x3", "torus:3x4", "hex:2", "graph:[0-1,0-2,0-3,0-4,0-5]", "6x6"]
    boards += [random_shape(rng, 9) for _ in range(4)] + [random_graph(rng, 8, 7) for _ in range(4)]
    for board in boards:
        problem = Problem.parse("sums-duel", board)
        check_against_plain_minimax(problem, random_position(problem, rng, 6), rng.choice([MEMORY, TINY_MEMORY]))


@pytest.mark.parametrize("board", ["1x1", "1x7", "6x1", "2x5", "4x3", "4x4", "4x5"])
def test_the_differences_search_agrees_with_plain_minimax(board):
    problem, rng = Problem.parse("differences-duel", board), random.Random(2)
    for memory in (MEMORY, TINY_MEMORY):
        check_against_plain_minimax(problem, random_position(problem, rng, 14), memory)


@pytest.mark.parametrize("game", NZ)
def test_the_nz_search_agrees_with_plain_minimax(game):
    rng, values = random.Random(3), []
    for board in ["3x3", "3x4", "4x3", "4x4", "3x6"] * 5:
        problem = Problem.parse(game, board)
        while (
            not 0 < len((position := random_position(problem, rng, rng.randint(1, 7))).turns) <= MOST_TURNS.get(game, 6)
        ):
            pass
        values.append(check_against_plain_minimax(problem, position, rng.choice([MEMORY, TINY_MEMORY])))
    assert {-1, 1} <= set(values)


def test_a_search_stopped_after_every_node_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr("gridhunt_kernels.games.analysis._SLICE", 1e-9)
    problem = Problem.parse("differences-duel", "3x4")
    assert check_against_plain_minimax(problem, problem.rules.position(problem.board, ())) == -4


@pytest.mark.parametrize(
    ("game", "picture", "value"),
    [
        ("nz-quadrex", "ZZNNZ/.ZZNN/..ZZN/N..Z./.NNZZ", 1),  # Taylor's second example
        ("nz-quadrex", "NZZZZ/NZNZN/ZNNNN/ZNZNZ/NN.NZ", 0),
    ],
)
def test_the_search_solves_set_positions(game, picture, value):
    problem = begun_at(game, picture)
    position, analysis = problem.rules.position(problem.board, ()), CompiledAnalysis(problem, MEMORY)
    assert answer(analysis, position, value) == answer(analysis, position, value + 1) == value


@numba.njit
def outcome(game, ply, cell, again):
    if again:
        return model.next_outcome(game, ply, cell)
    model.copy_ply(game, ply)
    model.play(game, ply + 1, cell)
    return True


def check_move_against_the_referee(nz_model, position, turn):
    nz_model.set_up(position)
    problem, game, turns = nz_model.problem, nz_model.game, nz_model.turns
    found, cells = [], problem.board.size
    while outcome(game, 0, turns.index(turn), bool(found)):
        pairs = {turns[move] for move in range(cells, len(turns)) if game.stones[1, move] != EMPTY}
        going_on = game.movers[1] != model.OVER
        found.append((tuple(game.stones[1, :cells]), game.movers[1], tuple(game.scores[1]), going_on and pairs))
    expected = [
        (
            tuple(PLAYERS.get(value, EMPTY) for value in after.values),
            model.OVER if after.mover is None else after.mover,
            after.scores,
            after.mover is not None and set(after.pairs if problem.rules.name == "nz-swapway" else after.links),
        )
        for after in problem.rules.outcomes(problem.board, position, turn)
    ]
    assert sorted(real for real in found if np.inf not in real[2]) == sorted(expected)


@pytest.mark.parametrize("name", NZ)
def test_nz_moves_agree_with_the_referee(name):
    rng = random.Random(4)
    for board in ["3x3", "3x7", "4x4", "5x5", "7x6"]:
        problem = Problem.parse(name, board)
        nz_model = nz.NzModel(problem)
        for _ in range(15):
            order = random_position(problem, rng).order
            position = problem.rules.position(problem.board, order[: -rng.randint(1, 3)])
            for turn in position.turns if position.begun is None else ():
                check_move_against_the_referee(nz_model, position, turn)


def test_the_kernel_finds_each_outcome_of_a_contested_cascade_once():
    problem, orders = contested_orders()
    nz_model = nz.NzModel(problem)
    for order in orders[::3]:
        check_move_against_the_referee(nz_model, problem.rules.position(problem.board, order[:-1]), order[-1:])


@pytest.mark.parametrize(
    ("game", "board", "count"),
    [
        ("sums-duel", "3x3", 8),
        ("differences-duel", "3x3", 4),
        ("nz-crossway", "4x4", 32),
        ("nz-quadrex", "3x4", 24),
        ("nz-quax", "3x4", 24),
        ("nz-swapway", "4x4", 32),
    ],
)
def test_a_games_symmetries_keep_every_score(game, board, count):
    problem, rng = Problem.parse(game, board), random.Random(5)
    assert len(kept_symmetries(problem)) == count
    for _ in range(10):
        played = problem.replay(random_position(problem, rng).order)
        for image in kept_symmetries(problem):
            assert problem.replay(image[cell] for cell in played.order).score == played.score


def test_the_sampler_takes_a_win_and_ranks_every_move(monkeypatch):
    monkeypatch.setattr(sampler, "_MOST_NODES", 100)
    problem = Problem.parse("nz-crossway", "7x7")
    position = problem.rules.position(problem.board, (0, 1, 7, 2, 14, 3, 21, 4, 28, 5, 35, 8))
    turns, prospects = next(sampler.guesses(nz.NzModel(problem), position, seed=1, effort=2000))
    assert turns[0] in {(42,), (43,), (48,)}
    assert (sorted(turns), prospects) == (position.turns, 1)
