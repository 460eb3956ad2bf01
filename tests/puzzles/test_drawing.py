import math
import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.drawing import game_svg, grid_text, layout
from gridhunt_puzzles.referee import Problem
from tests.puzzles.forms import random_game
from tests.reference import random_graph

SVG = "{http://www.w3.org/2000/svg}"
STAR = "graph:[" + ",".join(f"0-{leaf}" for leaf in range(1, 60)) + "]"
BOARDS = ["1x1", "2x5", "torus:3x3", "hex:3", "shape:[.#,###]", "graph:[0-1]", STAR]
BOARDS += [random_graph(random.Random(cells), cells, cells) for cells in (12, 150)]


def test_text_is_aligned_and_hexagons_are_staggered():
    assert grid_text(parse_board("shape:[.#,###]"), ["1", "20", None, "3"]) == "     1\n20   .   3"
    assert grid_text(parse_board("hex:2"), list("abcdefg")) == "  a   b\nc   d   e\n  f   g"


@pytest.mark.parametrize("spec", BOARDS, ids=lambda spec: spec[:20])
def test_cells_lie_inside_the_picture_and_do_not_overlap(spec):
    plan = layout(parse_board(spec))
    assert all(0.499 < x < plan.width - 0.499 and 0.499 < y < plan.height - 0.499 for x, y in plan.centres)
    assert all(math.dist(a, b) > 0.999 for a, b in combinations(plan.centres, 2))


def test_hexagons_touch_exactly_their_neighbours():
    board = parse_board("hex:3")
    centres = layout(board).centres
    touching = [(a, b) for a, b in combinations(range(board.size), 2) if math.dist(centres[a], centres[b]) < 1.01]
    assert tuple(touching) == board.edges


@pytest.mark.parametrize(
    ("puzzle", "board"),
    [
        ("sums", "16x16"),
        ("sums-one-seed", "hex:3"),
        ("differences", "torus:4x4"),
        ("sums", STAR),
        ("nz-quadrex", "4x4"),
    ],
)
def test_the_picture_gives_each_cell_its_move_and_exact_value(puzzle, board):
    game = random_game(random.Random(1), Problem.parse(puzzle, board), greed=1)
    cells = ElementTree.fromstring(game_svg(game, caption=True)).findall(f".//{SVG}g[@data-cell]")
    assert [int(cell.get("data-cell")) for cell in cells] == list(range(game.problem.board.size))
    assert [cells[cell].get("data-move") for cell in game.order] == [str(n + 1) for n in range(len(game.order))]
    for cell, value in zip(cells, game.values, strict=True):
        shown = "is empty" if value is None else f"= {game.problem.rules.value_text(value)}"
        assert cell.find(f"{SVG}title").text.partition(", move")[0].endswith(shown)
