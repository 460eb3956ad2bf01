"""Drawn positions."""

import random

import pytest

from gridhunt.play.terminal import linked_picture
from gridhunt_families.games.family import GAMES
from gridhunt_plans.request import request_of
from gridhunt_puzzles.drawing import game_record, game_text
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.game_rules import start_of
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.reading.positions import read_position
from gridhunt_puzzles.referee import Problem
from tests.games.twins import random_position
from tests.inline import run_plan

TAYLORS_SECOND = "ZZNNZ/.ZZNN/..ZZN/N..Z./.NNZZ; to move: N"


def read(game, board, text):
    problem, opening = read_position(Problem.parse(game, board), text)
    return problem, problem.rules.position(problem.board, opening)


@pytest.mark.parametrize(
    "text",
    [
        "NZ./.../..N",
        "n z .\r\n. . .\r\n. . n\r\n\r\n",
        "\ufeffProblem 1, Z to play\n\n  N Z -\n  - - -\n  - - N  # the last stone\n",
        "    0  1  2\n0 | N  Z  .\n1 | .  .  .\n2 | .  .  N",
        "3 N Z .\n2 . . .\n1 . . N\n  a b c",
        "N,Z,\n,,\n,,N\nto move,Z,",
        '"N";"Z";""\n"";"";""\n"";"";"N"',
        "\t0\t1\t2\n0\tN\tZ\t\n1\t\t\t\n2\t\t\tN",
        "+---+---+---+\n| N | Z |   |\n+---+---+---+\n|   |   |   |\n+---+---+---+\n|   |   | N |\n+---+---+---+",
        '[["N", "Z", "."], [".", ".", "."], [".", ".", "N"]]',
        "> ```\n> N Z \xb7\n> \xb7 \xb7 \xb7\n> \xb7 \xb7 N\n> ```",
    ],
)
def test_a_position_as_people_type_it(text):
    assert start_of(read("nz-quax", "3x3", text)[0].rules) == "NZ./.../..N; to move: Z"


@pytest.mark.parametrize(
    ("game", "text", "why"),
    [
        ("nz-quax", "NZ./...", "has 2 rows with marks, and the board torus:3x3 has 3"),
        ("nz-quax", "NZ./../...", "row 1 .* has 2 cells and not 3"),
        ("nz-quax", "X O ./. . ./. . .", r"cell \(0,0\) holds 'X'"),
        ("nz-quax", "NN./.../...", "do not show whose turn"),
        ("nz-quadrex", "NZZ/NN./...", "do not show whose turn"),
        ("nz-quax", "NZ./.../...\nZ goes first", "cannot read 'Z goes first'"),
        ("nz-quax", "NZ./.../...; to move: X", "'X' cannot be the one to move"),
        ("nz-quax", "NZ./.../...; to move: N; to move: Z", "more than once"),
        ("nz-quax", "N Z .\n \\\n. N .\n. . Z", "links cannot be read from a drawing"),
        ("nz-quax", "NZ./ZN./...; links: 0,0-0,1", "does not join"),
        ("nz-quax", "NZ./ZN./...; links: 0,0-1,1 0,1-1,0", "cross"),
        ("nz-quax", "NZ./ZN./...; links: 0,0-1,1 0,1", "row|cannot read"),
        ("nz-quax", "NZ./ZN./...; links: 0,0-7,7", r"\(7,7\) is not on the board"),
        ("nz-swapway", "NZ./ZN./...; links: 0,0-1,1", "only nz-quax"),
        ("nz-swapway", "NZ./ZN./...", "a swap may be open"),
        ("nz-swapway", "NZ./ZN./...; last: 0,0", "not to move"),
        ("nz-crossway", "NZ./ZN./...", "Crossway forbids"),
        ("nz-quadrex", "NZ./.N./...", r"Quadrex fills it with N"),
        ("nz-quadrex", "NZ./NZ./N..", "N has already won"),
        ("sums-duel", "1 1 ./. 3 ./. . .", "no game of sums-duel"),
        ("sums-duel", "1 2 1/. . ./. . 1", "does not show who wrote what"),
        ("sums", "1 . ./. . ./. . .", "is a solitaire"),
    ],
)
def test_a_doubtful_position_is_refused(game, text, why):
    with pytest.raises(InputError, match=why):
        read(game, "3x3", text)


@pytest.mark.parametrize("rules", GAMES, ids=lambda rules: rules.name)
def test_the_picture_in_play_reads_back(rules):
    problem, rng, same = Problem.parse(rules.name, "4x4"), random.Random(1), 0
    for _ in range(12):
        position = random_position(problem, rng, rng.randint(6, 14))
        if position.mover is None:
            continue
        text = f"{linked_picture(problem, position)}\n{rules.sides[position.mover]} to move"
        if rules.name == "nz-swapway":
            text += f"\nlast: {problem.board.moves_text(position.order[-1:])}"
        try:
            assert read(rules.name, "4x4", text)[1].key == position.key
            same += 1
        except InputError:
            assert rules.name == "sums-duel"  # where the grid may not show the scores
    assert same >= 3


def test_taylors_diagram_is_solved_and_its_line_reads_back():
    request = request_of(kind="solve", puzzle="nz-quadrex", board="5x5", position=TAYLORS_SECOND.replace("/", "\n"))
    assert type(request).model_validate_json(request.model_dump_json()).position == TAYLORS_SECOND
    game = request.problem.replay(run_plan(request).decision.line)
    assert game.score == 1
    assert read_game("nz-quadrex", game_text(game)) == read_game("nz-quadrex", game_record(game)) == game


def test_a_duels_position_is_an_opening():
    request = request_of(kind="solve", puzzle="differences-duel", board="2x3", position=". 1 2/. . .", prefix=[(1, 2)])
    assert (request.position, request.opening, request.is_warm) == (None, (1, 2, 5), False)
