"""Random games, written in each form, then read back whole or damaged."""

import random
import re
from functools import cache

import pytest

from gridhunt_puzzles.drawing import game_record, game_svg, game_text
from gridhunt_puzzles.errors import GridhuntError, IllegalGame
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import RULES, Problem
from tests.puzzles.forms import FORMS, SOLITAIRES, random_game, table
from tests.reference import random_graph, random_shape


@cache
def rectangle(number):
    """Playing a game takes longer than reading it, so the tests draw theirs from one stock."""
    rng = random.Random(number)
    board = f"{rng.randint(3, 7)}x{rng.randint(3, 7)}"
    return random_game(rng, Problem.parse(rng.choice(SOLITAIRES), board, rng.choice(["king", "edge"])))


def random_rectangles(seed, count):
    rng = random.Random(seed)
    return ((rng, rectangle(number)) for number in rng.sample(range(300), count))


def own_output(game):
    return game_text(game), game_record(game), game_svg(game)


def encoded(form, game):
    text = FORMS[form](game.grid)
    return text.encode() if isinstance(text, str) else text


def filled(game):
    return [value for value in game.values if value is not None]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_back(form):
    for _, game in random_rectangles(form, 25):
        puzzle, board = game.problem.rules.name, game.problem.board
        text = FORMS[form](game.grid)
        assert read_game(puzzle, text, board.spec, board.neighbours).grid == game.grid, text
        found = read_game(puzzle, text, None, board.neighbours)
        # A box cannot tell an empty margin from padding.
        assert found.grid == game.grid or ("box" in form and filled(found) == filled(game)), text


@pytest.mark.parametrize("form", FORMS)
def test_damaged_text_is_refused_or_read_correctly(form):
    for rng, game in random_rectangles(f"damaged {form}", 25):
        data = bytearray(encoded(form, game))
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 2)] = bytes(rng.choices(b'0123456789 ,.-|lOe[)"\\\x00\xff', k=rng.randint(0, 1)))
        board = game.problem.board
        try:
            found = read_game(game.problem.rules.name, bytes(data), None, board.neighbours)
        except GridhuntError as error:
            assert len(str(error).splitlines()) == 1
        else:
            # An isolated cell may hold 0. So 20 typed as 0 can spell another legal game, and no reader could tell.
            changed = [new for new, old in zip(filled(found), filled(game), strict=True) if new != old]
            as_written = re.findall(rb"[0-9]+", encoded(form, found)) == re.findall(rb"[0-9]+", data)
            assert not changed or (changed == [0] and as_written and found.problem == game.problem), data


def test_a_wrong_cell_is_named_with_a_value_that_mends_the_grid():
    named = 0
    for rng, game in random_rectangles("wrong", 300):
        puzzle, board, grid = game.problem.rules.name, game.problem.board, game.grid
        row, column = board.cells[rng.choice(game.order)]
        right = grid[row][column]
        grid[row][column] = rng.choice([right + 1, right * 10 + 7, right // 2 + 5000])
        try:
            read_game(puzzle, table(grid), None, board.neighbours)
        except IllegalGame as error:
            *cell, held, due = map(
                int, re.match(r"cell \((\d+),(\d+)\) holds (\d+), but should hold (\d+)", str(error)).groups()
            )
            assert grid[cell[0]][cell[1]] == held
            grid[cell[0]][cell[1]] = due
            assert read_game(puzzle, table(grid), None, board.neighbours).grid == grid
            named += (*cell, due) == (row, column, right)
    assert named > 270


@pytest.mark.parametrize("puzzle", SOLITAIRES)
def test_own_output_reads_back_on_every_kind_of_board(puzzle):
    rng = random.Random(puzzle)
    boards = ["1x2", "2x1", "1x7", "7x1", "2x2", "6x2", "2x5", "5x5", "torus:3x4", "hex:2", "hex:4", "tri:2", "tri:6"]
    boards += [random_shape(rng, rng.randint(2, 14), 5) for _ in range(12)]
    boards += [random_graph(rng, rng.randint(2, 25), rng.randrange(20)) for _ in range(8)]
    boards += ["1x1", "hex:1"] * (puzzle != "sums-two-seeds")
    for board in boards:
        neighbours = None if board.startswith(("hex", "tri", "graph")) else rng.choice(["king", "edge"])
        game = random_game(rng, Problem.parse(puzzle, board, neighbours))
        for text in own_output(game):
            found = read_game(puzzle, text)
            assert (found.problem, found.values, found.score) == (game.problem, game.values, game.score), text


@pytest.mark.parametrize("puzzle", [name for name in RULES if name not in SOLITAIRES])
def test_games_for_two_read_back(puzzle):
    rng = random.Random(puzzle)
    for board in ["3x3", "4x4", "3x5"] * 3:
        game = random_game(rng, Problem.parse(puzzle, board))
        assert {read_game(puzzle, text) for text in own_output(game)} == {game}
