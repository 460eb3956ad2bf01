"""Each export of a record reads back as the same game."""

import csv
import io
import random
import re

import pytest

from gridhunt.wording import result_text
from gridhunt_coordinator.exports.records import WRITERS, as_csv
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas.views import Credit, Result
from gridhunt_puzzles.reading import read_game, read_named_game
from gridhunt_puzzles.referee import RULES, Problem
from tests.puzzles.forms import random_game
from tests.reference import random_graph, random_shape

FINDERS = ["Ann", "1 2 3 4", "order: 0,0 0,1", "=HYPERLINK(1)", "\u674e #REF! <b>x</b>"]


def result_of(game, finder=None):
    credit = Credit(finder=finder, found_at="2013-03-01T10:00:00+00:00")
    return Result(**result_fields(game.problem, game, None), credit=credit)


def random_games(puzzle):
    rng = random.Random(puzzle)
    if not RULES[puzzle].has_records:
        problems = [Problem.parse(puzzle, board) for board in ("3x3", "3x4", "4x4")]
    else:
        squares = ["1x2", "5x1", "4x2", "6x6", "torus:3x4", *(random_shape(rng, cells, 5) for cells in (2, 6, 9, 13))]
        problems = [Problem.parse(puzzle, board, kind) for board in squares for kind in ("king", "edge")]
        problems += [Problem.parse(puzzle, board) for board in ("hex:3", *(random_graph(rng, n, n) for n in (2, 23)))]
        problems += [Problem.parse(puzzle, "1x1")] if puzzle != "sums-two-seeds" else []
    return [random_game(rng, problem) for problem in problems]


@pytest.mark.parametrize("puzzle", RULES)
@pytest.mark.parametrize("form", WRITERS)
def test_exports_read_back_to_the_same_game(puzzle, form):
    for number, game in enumerate(random_games(puzzle)):
        text = WRITERS[form](result_of(game, FINDERS[number % len(FINDERS)]))
        assert read_game(puzzle, text) == read_named_game(text) == game, text


@pytest.mark.parametrize("puzzle", RULES)
def test_what_the_commands_print_reads_back(puzzle):
    for number, game in enumerate(random_games(puzzle)):
        text = result_text(result_of(game, FINDERS[number % len(FINDERS)]))
        found = read_game(puzzle, text + "\nsearched: 1,234,567,890,123 nodes in 3.0 s, the best game after 1.2 s")
        assert (found.problem, found.values, found.score) == (game.problem, game.values, game.score), text


def through_a_spreadsheet(text):
    """Opens a CSV and saves it: formulas give their values, long numbers are rounded, and rows are padded."""

    def shown(field):
        if field.startswith("="):
            assert len(field) <= 8192
            parts = [re.fullmatch(r'"([0-9]{1,255})"', part)[1] for part in field[1:].split("&")]
            return "".join(parts)
        return f"{float(field):.5E}" if field.isdigit() and len(field) > 11 else field

    rows = [list(map(shown, row)) for row in csv.reader(io.StringIO(text))]
    width, saved = max(map(len, rows)), io.StringIO()
    csv.writer(saved, delimiter=";").writerows(row + [""] * (width - len(row)) for row in rows)
    return saved.getvalue()


@pytest.mark.parametrize(("puzzle", "side"), [("sums", 3), ("sums", 16), ("differences-product", 20)])
def test_long_numbers_survive_a_spreadsheet(puzzle, side):
    snake = [side * row + (side - 1 - step if row % 2 else step) for row in range(side) for step in range(side)]
    game = Problem.parse(puzzle, str(side)).replay(snake)
    text = as_csv(result_of(game))
    saved = through_a_spreadsheet(text)
    assert f"score;{game.score}" in saved
    assert read_game(puzzle, text) == read_game(puzzle, saved) == game
    assert read_game(puzzle, saved.partition("puzzle")[0]).grid == game.grid
