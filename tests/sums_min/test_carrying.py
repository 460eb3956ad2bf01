"""Bounds that carry to larger boards, and the constructions that meet them."""

import random

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.orientations import placed_within
from gridhunt_puzzles.referee import Problem

FORMS = ["sums-min", "sums-min-connected"]
HEX_TURNS = [[6, 4, 0], [5, 2, 7], [3, 8, 1]]


def comb(row, column):
    """When to fill a cell of a rectangle: first a tree of 1s, then the odd rows, then the even ones."""
    if (row == 0) == (column % 2 == 1):
        return 0, max(row, 1), column
    return 2 - row % 2, row, column


def in_turn(problem, turn):
    cells = problem.board.cells
    return problem.replay(sorted(range(len(cells)), key=lambda cell: turn(*cells[cell])))


@pytest.fixture
def catalogue(tmp_path):
    with LocalClient(Home.find(tmp_path)).catalogue() as catalogue:
        yield catalogue


@pytest.mark.parametrize("puzzle", FORMS)
def test_every_rectangle_from_8x8_has_the_optimum_18(catalogue, puzzle):
    for board in [*(f"{n}x{n}" for n in range(8, 33)), "8x9", "9x8", "8x100", "101x9"]:
        problem = Problem.parse(puzzle, board)
        assert in_turn(problem, comb).score == catalogue.bounds.bound(problem) == 18


def test_every_hexagon_from_side_7_has_the_optimum_10(catalogue):
    for side in range(7, 19):
        problem = Problem.parse("sums-min", f"hex:{side}")
        assert in_turn(problem, lambda r, c: HEX_TURNS[r % 3][c % 3]).score == catalogue.bounds.bound(problem) == 10


def test_every_entry_is_proved_and_confirmed(catalogue):
    for entry in (entry for puzzle in FORMS for entry in shipped.entries(puzzle)):
        result = catalogue.record(entry.problem)
        assert (result.status, result.checked.level) == ("optimal", "confirmed"), entry.problem
    assert str(catalogue.record(Problem.parse(FORMS[1], "12x12")).bound_from.problem) == "sums-min 8x8"


def test_a_bound_carries_only_to_boards_that_contain_its_own(catalogue):
    boards = {"7x30": 17, "30x4": 13, "torus:9x9": 18, "shape:[####,####,####,###.]": 5}
    assert {board: catalogue.bounds.bound(Problem.parse("sums-min", board)) for board in boards} == boards
    assert catalogue.bounds.bound(Problem.parse("sums-min", "9x9", "edge")) is None
    assert catalogue.bounds.bound(Problem.parse("sums", "20x20")) is None


def test_a_game_on_a_larger_board_refutes_a_bound(catalogue):
    assert "which contains that board, scores 13" in catalogue.bounds.refutation(Problem.parse("sums-min", "3x4"), 14)
    assert catalogue.bounds.refutation(Problem.parse("sums-min", "3x4"), 13) is None
    assert catalogue.bounds.refutation(Problem.parse("sums-min-connected", "3x4"), 14) is None


def test_removing_cells_raises_no_number():
    rng = random.Random(1)
    for boards in [("2x5", "5x3"), ("hex:2", "hex:3"), ("3x3", "torus:4x4"), ("tri:2", "tri:4")]:
        small, large = (Problem.parse("sums-min", board) for board in boards)
        image = placed_within(small, large.board)
        assert placed_within(large, small.board) is None
        for _ in range(50):
            order = rng.sample(range(large.board.size), large.board.size)
            kept = small.rules.play(small.board, [image.index(cell) for cell in order if cell in image])
            values = large.rules.play(large.board, order)
            assert all(value <= values[cell] for value, cell in zip(kept, image, strict=True))
