import json
import math
from importlib.resources import files

import pytest

from gridhunt_puzzles.boards import parse_moves
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Problem
from tests.puzzles.forms import SOLITAIRES
from tests.reference import all_games, exact_values

PUBLISHED = json.loads((files("gridhunt_coordinator") / "data/published.json").read_text())


def replay(puzzle, board, moves):
    problem = Problem.parse(puzzle, board)
    return problem.replay(problem.board.order_of(parse_moves(moves)))


def test_sums_scores_the_last_number():
    game = replay("sums", "3x3", "0,0 2,2 1,1 0,1 0,2 1,2 2,1 2,0 1,0")
    assert (game.grid, game.score) == ([[1, 3, 5], [36, 2, 11], [16, 14, 1]], 36)


@pytest.mark.parametrize(
    ("puzzle", "values", "score"),
    [
        ("sums", (1, 2, 1, 2, 1, 1), 1),
        ("sums-min", (1, 2, 1, 2, 1, 1), 2),
        ("sums-two-seeds", (1, 2, 1, 1, 0, 0), 2),
        ("sums-one-seed", (1, 1, 0, 0, 0, 0), 1),
    ],
)
def test_the_puzzles_differ_in_isolated_cells_and_in_scoring(puzzle, values, score):
    game = replay(puzzle, "1x6", "0,0 0,2 0,4 0,1 0,3 0,5")
    assert (game.values, game.score) == (values, score)


def test_two_seeds_side_by_side_both_get_1():
    assert replay("sums-two-seeds", "2x2", "0,0 0,1 1,0 1,1").values == (1, 1, 2, 4)


def test_differences_leaves_out_pairs_with_an_empty_cell():
    moves = "1,0 2,0 2,1 1,1 0,1 0,0"
    assert replay("differences", "3x3", moves).grid == [[6, 5, None], [1, 4, None], [2, 3, None]]
    assert replay("differences", "3x3", moves).score == 5 * 1 + 3 + 5
    assert replay("differences-product", "3x3", moves).score == 3 * 5


def test_a_product_is_exact_past_pythons_limit_on_digits():
    cells = 128
    board = "graph:[" + ",".join(f"{a}-{b}" for a in range(cells) for b in range(a)) + "]"
    game = Problem.parse("differences-product", board).replay(range(cells))
    assert game.score == math.prod(math.factorial(gap) for gap in range(cells))
    assert len(to_text(game.score)) > 4300


@pytest.mark.parametrize(
    ("puzzle", "moves", "cause"),
    [
        ("sums", "0,0 0,0", r"move 2: cell \(0,0\) is already filled"),
        ("sums", "0,0 0,1", r"unfinished: cell \(0,2\) is empty"),
        ("sums-one-seed", "0,1 0,0 0,2", r"starts at \(0,0\)"),
        ("sums-min-connected", "0,0 0,2 0,1", r"move 2: cell \(0,2\) has no filled neighbour"),
        ("differences", "0,0 0,2", r"move 2: cell \(0,2\) is not a neighbour"),
        ("differences", "0,0 0,1", r"unfinished: 2 at \(0,1\)"),
        ("differences", "", "no moves"),
    ],
)
def test_illegal_games(puzzle, moves, cause):
    with pytest.raises(IllegalGame, match=cause):
        replay(puzzle, "1x3", moves)


def test_bad_problems():
    with pytest.raises(InputError, match="unknown puzzle"):
        Problem.parse("sudoku", "3x3")
    with pytest.raises(InputError, match="at least 2 cells"):
        Problem.parse("sums-two-seeds", "1x1")
    with pytest.raises(IllegalGame, match="not on the board"):
        Problem.parse("sums", "1x2").replay([0, -1])


def test_enumeration_on_the_referee_gives_the_reference_optima():
    small = [(problem, score) for problem, score in exact_values(*SOLITAIRES) if problem.board.size <= 7]
    assert len(small) > 10
    for problem, score in small:
        assert to_text(problem.loosest(game.score for game in all_games(problem))) == score, problem


@pytest.mark.parametrize("entry", [e for e in PUBLISHED if e["grid"]], ids=lambda e: f"{e['puzzle']} {e['board']}")
def test_every_published_grid_has_its_published_score(entry):
    text = "\n".join(" ".join(row) for row in entry["grid"])
    for puzzle in {entry["puzzle"], "sums"}:
        game = read_game(puzzle, text, None, entry["neighbours"])
        assert (game.problem.board.spec, game.grid_text) == (entry["board"], entry["grid"])
        assert to_text(game.score) == entry["score"]
