import pytest

from gridhunt_puzzles.boards import parse_board, parse_moves
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import IllegalGame, InputError


@pytest.mark.parametrize(
    ("spec", "neighbours", "cells", "edges"),
    [
        ("1x1", "king", 1, 0),
        ("8", "king", 64, 210),
        ("5x7", "edge", 35, 58),
        ("torus:3x3", "king", 9, 36),
        ("torus:3x4", "edge", 12, 24),
        ("cylinder:1x3", "king", 3, 3),
        ("cylinder:3x4", "edge", 12, 20),
        ("cylinder:3x4", "king", 12, 36),
        ("8", "knight", 64, 168),
        ("torus:4x4", "knight", 16, 32),
        ("tri:1", None, 1, 0),
        ("tri:32", None, 1024, 1488),
        ("hex:1", None, 1, 0),
        ("hex:3", None, 19, 42),
        ("shape:[#.,.#]", "king", 2, 1),
        ("graph:[0-1,1-0,1-2]", None, 3, 2),
        ("32x32", "edge", 1024, 1984),
    ],
)
def test_boards_have_their_cells_and_edges_and_rebuild_from_their_spec(spec, neighbours, cells, edges):
    board = parse_board(spec, neighbours)
    assert (board.size, len(board.edges)) == (cells, edges)
    assert all(a in board.adjacency[b] for a, around in enumerate(board.adjacency) for b in around)
    assert parse_board(board.spec, board.neighbours).adjacency == board.adjacency


def test_a_hexagons_neighbours_lie_along_one_diagonal():
    board = parse_board("hex:2")
    assert [board.cells[cell] for cell in board.adjacency[board.index[0, 0]]] == [(0, 1), (1, 0), (1, 1)]
    assert (0, 2) not in board.index


@pytest.mark.parametrize(
    ("spec", "neighbours", "cell", "around"),
    [
        ("tri:4", None, (2, 2), [(2, 1), (2, 3), (3, 3)]),
        ("tri:4", None, (2, 3), [(1, 2), (2, 2), (2, 4)]),
        ("cylinder:3x5", "edge", (0, 0), [(0, 1), (0, 4), (1, 0)]),
        ("cylinder:3x5", "knight", (0, 0), [(1, 2), (1, 3), (2, 1), (2, 4)]),
    ],
)
def test_a_cells_neighbours(spec, neighbours, cell, around):
    board = parse_board(spec, neighbours)
    assert [board.cells[other] for other in board.adjacency[board.index[cell]]] == around


def test_a_board_is_named_by_its_content():
    assert parse_board("graph:[1-2,1-0]").name == parse_board("graph:[0-1,1-2,2-1]").name
    assert parse_board("shape:[##..,..]").name == parse_board("shape:[##]").name != parse_board("shape:[#,#]").name


@pytest.mark.parametrize(
    ("spec", "neighbours", "cause"),
    [
        ("0x5", None, "at least 1"),
        ("torus:2x5", None, "at least 3"),
        ("33x32", None, "limit is 1,024"),
        ("hex:" + "9" * 20, None, "limit is 1,024"),
        ("hex:3", "edge", "only on square cells"),
        ("3x3", "bishop", "unknown neighbours"),
        ("3x3", "knight", "not in one piece with knight neighbours"),
        ("cylinder:5x2", None, "at least 1x3"),
        ("cylinder:0x3", None, "at least 1x3"),
        ("tri:0", None, "at least 1"),
        ("tri:33", None, "limit is 1,024"),
        ("tri:3", "knight", "only on square cells"),
        ("3 by 3", None, "unknown board"),
        ("shape:board.txt", None, "unknown board"),
        ("shape:[#.,.#]", "edge", "not in one piece"),
        ("shape:[..]", None, "no cells"),
        ("graph:[0-1,2-3]", None, "not in one piece"),
        ("graph:[0-1,1-3]", None, "gap"),
        ("graph:[0-0]", None, "loop"),
    ],
)
def test_bad_boards(spec, neighbours, cause):
    with pytest.raises(InputError, match=cause):
        parse_board(spec, neighbours)


def test_moves():
    board = parse_board("2x3")
    assert board.order_of(parse_moves(" 1, 2\n0,1")) == (5, 1)
    assert board.moves_text((5, 1)) == "1,2 0,1"
    with pytest.raises(IllegalGame, match=r"move 2: cell \(2,0\) is not on the board"):
        board.order_of([(0, 0), (2, 0)])
    with pytest.raises(InputError, match="not a move"):
        parse_moves("0,0 1")


def test_numbers_longer_than_python_converts():
    assert to_text(10**5000 + 7) == "1" + "0" * 4999 + "7"
    assert from_text("1" + "0" * 4999 + "7") == 10**5000 + 7
    with pytest.raises(InputError):
        from_text("1e5")
