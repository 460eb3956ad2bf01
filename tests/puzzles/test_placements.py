"""Drawn placements, and moves that choose what they write."""

import json
import random
from dataclasses import dataclass

import numpy as np
import pytest

from gridhunt_puzzles import puzzles
from gridhunt_puzzles.boards import parse_moves
from gridhunt_puzzles.drawing import game_record, game_svg, game_text
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.moves import cell_of, choosing, value_of
from gridhunt_puzzles.reading import read_game, read_named_game
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.rules import Rules


@dataclass(frozen=True)
class Anything(Rules):
    """Every placement of up to three colours is legal, so the rules catch no misreading."""

    is_placement: bool = True

    def play(self, board, order):
        values = {cell_of(move): value_of(move) or 1 for move in order}
        if max(values.values(), default=0) > 3:
            raise IllegalGame("there are three colours")
        return [values.get(cell) for cell in range(board.size)]

    def score(self, board, order, values):
        return sum(filter(None, values))

    def find_order(self, board, values):
        if not self.chooses_values and any(value not in (None, 1) for value in values):
            raise IllegalGame("there is one colour")
        return tuple(choosing(c, value) if self.chooses_values else c for c, value in enumerate(values) if value)

    def grid_shows(self, order, values):
        return True


@pytest.fixture(autouse=True)
def added(monkeypatch):
    for rules in (Anything("marks", ""), Anything("colours", "", chooses_values=True), Anything("marks:4", "")):
        monkeypatch.setitem(puzzles._added, rules.name, rules)


DRAWING = "##..\n.#.#\n....\n###.\n"
ROWS = [[1 if sign == "#" else None for sign in row] for row in DRAWING.split()]
SPACED = "".join(" ".join(row) + "\n" for row in DRAWING.split())
COMMAS = SPACED.replace(" ", ",")


@pytest.mark.parametrize(
    "text",
    [
        DRAWING,
        SPACED,
        COMMAS,
        COMMAS.replace(".", ""),
        COMMAS.replace(".", "").replace(",", "\t"),
        COMMAS.replace("\n", ",\n") + ",,,,\n",
        DRAWING.replace("#", "x", 2).replace("#", "X"),
        *(form.replace("#", mark) for form in (DRAWING, SPACED) for mark in "XxOo*1\u25a0"),
        *(form.replace("#", "1").replace(".", "0") for form in (DRAWING, SPACED, COMMAS)),
        COMMAS.replace("#", "1.0").replace(".,", "0.0,").replace(".\n", "0.0\n"),
        DRAWING.replace(".", "-"),
        DRAWING.replace("#", "\u2b1b").replace(".", "\u2b1c"),
        f"# My best, 4 x 4\n{DRAWING}Found in 2021\nscore: 7",
        f"```\n{SPACED}```".replace("\n", "\r\n").encode("utf-16"),
        DRAWING.replace("\n", "  // a row\n"),
        "%e A227133 a(4) = 7:\n" + "".join(f"%e A227133   {row}\n" for row in SPACED.splitlines()),
        "".join(f"> {row}\n" for row in DRAWING.split()),
        "+----+\n" + "".join(f"|{row}|\n" for row in DRAWING.split()) + "+----+",
        "+---+\n".join(f"| {' | '.join(row)} |\n" for row in DRAWING.replace(".", " ").splitlines()),
        f"{DRAWING}order: 3,0 0,0 0,1 1,1 1,3 3,1 3,2",
        json.dumps(DRAWING.split()),
        DRAWING.split(),
        [list(row) for row in DRAWING.split()],
        np.array(ROWS) == 1,
    ],
)
def test_ways_to_draw_one_placement(text):
    assert read_game("marks", text).grid == read_game("marks", text, "4x4").grid == ROWS


def test_numbered_rows_and_columns_need_the_board():
    text = "  0 1 2 3\n" + "".join(f"{n} {row}\n" for n, row in enumerate(SPACED.splitlines()))
    assert read_game("marks", text, "4x4").grid == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DRAWING.replace(".#.#", ".#."), "differ in length"),
        (DRAWING.replace("###.", "#a#."), "line 4: .* neither a row nor a comment"),
        (DRAWING.replace("##..", "##.. the top row"), "line 1: .* neither a row nor a comment"),
        (DRAWING.replace("....", "# nothing here"), "line 3: .* neither a row nor a comment"),
        (DRAWING.replace("#", "X").replace(".", "O"), "both O and X"),
        ("X,X,,,note\n,X,,X,note\n,,,,\nX,X,X,,note", "line 2: .* neither a row nor a comment"),
        ("#  #\n ##\n#  #", "draw them as dots"),
        (f"{DRAWING}\n{DRAWING[::-1]}", "2 grids"),
    ],
)
def test_a_doubtful_drawing_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_game("marks", text)


@pytest.mark.parametrize(
    "text",
    [
        "2 . 1 .\n. 3 . 1",
        "2010\n0301",
        "2.1.\n.3.1",
        "0,0=2 0,2=1 1,1=3 1,3=1",
        "(0,0)=2 -> (0,2)=1 -> (1,1) = 3 -> (1,3)=1",
        "2 . 1 .\n. 3 . 1\norder: [[0, 0, 2], [0, 2, 1], [1, 1, 3], [1, 3, 1]]",
        '{"order": [[0, 0, 2], [0, 2, 1], [1, 1, 3], [1, 3, 1]]}',
    ],
)
def test_moves_that_choose(text):
    assert read_game("colours", text).moves == [[0, 0, 2], [0, 2, 1], [1, 1, 3], [1, 3, 1]]


def test_triples_may_be_moves_or_a_grid():
    triples = [(0, 0, 2), (0, 2, 1), (1, 1, 3), (1, 3, 1)]
    assert read_game("colours", triples, "2x4").grid == [[2, None, 1, None], [None, 3, None, 1]]
    with pytest.raises(InputError, match="ambiguous"):
        read_game("colours", triples)


def test_a_move_is_written_as_its_puzzle_asks():
    board = Problem.parse("colours", "2x2").board
    assert board.moves_text(board.order_of(parse_moves("0,1 = 0 1,0=3"))) == "0,1=0 1,0=3"
    for puzzle, text, cause in [
        ("colours", "0,0 1,1", "written as row,column=value"),
        ("marks", "0,0=1 1,1=1", "with no value"),
        ("colours", "0,0=9999999", "from 0 to 1,048,575"),
        ("colours", "1 .\n. 1\norder: 0,0=1 1,1=2", r"cell \(1,1\) holds 1, but should hold 2"),
    ]:
        with pytest.raises(IllegalGame, match=cause):
            read_game(puzzle, text)


@pytest.mark.parametrize("puzzle", ["marks", "colours", "marks:4"])
@pytest.mark.parametrize(
    "board", ["1x5", "5x1", "4x2", "4x3", "5x5", "hex:3", "tri:3", "shape:[.#,###]", "graph:[0-1,1-2]"]
)
def test_own_output_reads_back(puzzle, board):
    problem, rng = Problem.parse(puzzle, board), random.Random(board)
    for share in (0, 0.3, 0.5, 0.7, 1):
        values = [rng.randint(1, 3 if puzzle == "colours" else 1) * (rng.random() < share) for _ in problem.board.cells]
        game = problem.replay(problem.rules.find_order(problem.board, [value or None for value in values]))
        assert read_game(puzzle, game_text(game)) == game, game_text(game)
        assert read_named_game(game_record(game)) == read_named_game(game_svg(game)) == game, game_record(game)
