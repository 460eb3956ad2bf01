"""Files as people wrote them. Each one's name says how it must be read."""

import re

import numpy as np
import pytest

from gridhunt import arguments
from gridhunt_coordinator.exports.archive import read_archive
from gridhunt_puzzles.errors import IllegalGame, InputError
from tests.reference import DATA

FILES = DATA / "files"
PAW, SEVEN = "0-1,0-2,1-2,2-3", "0-1,0-2,1-2,1-3,2-4,3-4,4-5"
GRAPHS = {"4-cells": PAW, "7-edges": SEVEN, "4-cycle": "0-1,0-2,1-3,2-3", "5-cells-or-refusal": f"{PAW},3-4"}
GRAPHS |= {"2-edges": "0-1,1-2", "3-edges": "0-1,0-2,2-3", "5-edges": "0-1,0-2,0-3,1-2,1-3"}
REFUSALS = {
    "huge": "too large: the limit is 1,024 cells",
    "lone-vertex": "the Pajek format is not read",
    "pajek": "the Pajek format is not read",
    "matrix-market": "the Matrix Market format is not read",
    "trailing-comma": "line 5: the JSON is damaged",
    "two-graphs": "line 8: .* keep one graph",
}


def samples(pattern):
    paths = sorted(FILES.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


@samples("graph-*")
def test_graphs(path):
    name, wanted = path.stem.removeprefix("graph-").split("-want-")
    if name in REFUSALS:
        with pytest.raises(InputError, match=REFUSALS[name]):
            arguments.problem("sums", f"graph:{path}", None)
    else:
        assert arguments.problem("sums", f"graph:{path}", None).board.spec == f"graph:[{GRAPHS[wanted]}]"


@samples("shape-*")
def test_shapes(path):
    assert arguments.problem("sums", f"shape:{path}", None).board.spec == "shape:[.##,##,.#]"


@samples("*-want-32*")
def test_games(path):
    board = re.search("with-board-(.*)", path.stem)
    if path.stem.endswith("hint"):
        with pytest.raises(IllegalGame, match="counted from 0"):
            arguments.game("sums", path, None, None)
    else:
        assert arguments.game("sums", path, board and board[1], None).grid == [[1, 1, 32], [4, 2, 29], [6, 12, 14]]


def test_a_signature_is_no_part_of_the_last_row():
    game = arguments.game("sums", FILES / "grid-signed-last-row-want-36.txt", None, None)
    assert game.grid == [[1, 3, 5], [36, 2, 11], [16, 14, 1]]


@samples("import-*")
def test_imports(path):
    assert [entry.content["credit"]["finder"] for entry in read_archive(path.read_bytes())] == [
        "Ann\u200cLee",
        "Bo Park",
    ]


def test_a_command_says_what_it_read_and_shows_the_names(machine):
    board = f"graph:{FILES / 'graph-named-want-4-cells.txt'}"
    done = machine.run("verify", "sums", "-", "--board", board, stdin="1 1 2 2")
    assert "4 cells and 4 edges" in done.stderr and "A, B, C, D" in done.stderr
    assert "A = 1, B = 1, C = 2, D = 2" in done.stdout
    assert arguments.game("sums", done.stdout, None, None).values == (1, 1, 2, 2)


def test_arrays_are_grids():
    for kind in (int, np.uint8, float, np.float32, object):
        assert arguments.game("sums", np.array([[1, 1], [2, 4]], dtype=kind), None, None).score == 4
    assert (
        arguments.game("differences", np.array([[6, 5, np.nan], [1, 4, np.nan], [2, 3, np.nan]]), None, None).score
        == 13
    )
    for array in ([[1, 1.5]], [[1, 2.0**60]], [[1, np.inf]], [[[1, 1]]]):
        with pytest.raises(InputError, match="whole numbers"):
            arguments.game("sums", np.array(array), None, None)
