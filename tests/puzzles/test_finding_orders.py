"""The order that a grid alone is given, against plain enumeration."""

import random
from itertools import product

import pytest

from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.reading.grids import game_of
from gridhunt_puzzles.referee import Problem
from tests.puzzles.forms import SOLITAIRES, table
from tests.reference import all_games, random_graph


def best_scores(problem):
    best = {}
    for game in all_games(problem):
        if problem.better(game.score, best.get(game.values)):
            best[game.values] = game.score
    return best


def score_or_none(problem, values):
    try:
        game = game_of(problem, values)
    except IllegalGame:
        return None
    assert game.values == values
    return game.score


@pytest.mark.parametrize("puzzle", SOLITAIRES)
@pytest.mark.parametrize(("board", "neighbours"), [("1x2", None), ("1x5", None), ("2x2", "edge"), ("2x2", "king")])
def test_every_grid_of_small_numbers_is_judged_as_enumeration_judges_it(puzzle, board, neighbours):
    problem = Problem.parse(puzzle, board, neighbours)
    best = best_scores(problem)
    numbers = (None, 1, 2, 3, 4) if puzzle.startswith("differences") else range(5)
    for values in product(numbers, repeat=problem.board.size):
        assert score_or_none(problem, values) == best.get(values), values


@pytest.mark.parametrize("puzzle", SOLITAIRES)
def test_games_and_their_near_misses_are_judged_as_enumeration_judges_them(puzzle):
    rng = random.Random(puzzle)
    for board in ["2x3", "graph:[0-1,0-2,0-3,0-4,0-5]", *(random_graph(rng, 6, extra) for extra in (0, 1, 2, 4))]:
        problem = Problem.parse(puzzle, board, "edge" if board == "2x3" else None)
        best = best_scores(problem)
        for values, score in best.items():
            assert score_or_none(problem, values) == score
            for cell in range(problem.board.size):
                near = (*values[:cell], rng.choice(values), *values[cell + 1 :])
                assert score_or_none(problem, near) == best.get(near), near


@pytest.mark.parametrize("puzzle", SOLITAIRES)
def test_the_largest_board_is_read_from_one_line(puzzle):
    snake = [32 * row + (31 - column if row % 2 else column) for row in range(32) for column in range(32)]
    game = Problem.parse(puzzle, "32x32").replay(snake)
    found = read_game(puzzle, table(game.grid).replace("\n", " "))
    assert (found.grid, found.score) == (game.grid, game.score)
