"""Boards: which cells there are, and which of them touch. A new kind is a BoardKind, and its place in KINDS."""

import re
from functools import lru_cache

from gridhunt_puzzles.boards.board import MAX_CELLS, Board, BoardKind, Cell, Order, Permutation
from gridhunt_puzzles.boards.graph import Graph
from gridhunt_puzzles.boards.lattices import NEIGHBOURS, Cylinder, Hexagon, Rectangle, Shape, Torus, Triangle
from gridhunt_puzzles.errors import InputError, check_length, either, quoted
from gridhunt_puzzles.moves import WrittenMove
from gridhunt_puzzles.text_files import read_file

__all__ = ["MAX_CELLS", "NEIGHBOURS", "Board", "BoardKind", "Cell", "Order", "Permutation"]

MAX_SPEC_LENGTH = 1_000_000  # the densest graph allowed, with each edge written both ways, takes 660,000
MAX_MOVES_LENGTH = 64 * MAX_CELLS

KINDS: dict[str, BoardKind] = {
    kind.name: kind for kind in (Rectangle(), Torus(), Cylinder(), Hexagon(), Triangle(), Shape(), Graph())
}
FORMS = either(kind.example for kind in KINDS.values())
DIGEST = "(?:{}):[0-9a-f]{{12}}".format("|".join(name for name, kind in KINDS.items() if kind.read_file))


@lru_cache(maxsize=256)
def parse_board(spec: str, neighbours: str | None = None, default: str = "king") -> Board:
    """Builds a board without reading any file. A shape is `shape:[##.,###]` and a graph `graph:[0-1,1-2]`."""
    check_length("the board", spec, MAX_SPEC_LENGTH)
    check_neighbours(neighbours)
    name, colon, body = spec.strip().partition(":")
    kind, body = (KINDS.get(name.lower()), body) if colon else (KINDS[Rectangle.name], name)
    if kind and neighbours and not kind.chooses_neighbours:
        raise InputError(f"neighbours can be chosen only on square cells, not on a {kind.name} board")
    if kind and (board := kind.build(body, neighbours or default)):
        return board
    raise InputError(f"unknown board {quoted(spec)}: write {FORMS}")


def check_neighbours(neighbours: str | None) -> None:
    if neighbours not in (None, *NEIGHBOURS):
        raise InputError(f"unknown neighbours {quoted(str(neighbours))}: use {either(NEIGHBOURS)}")


def inline_spec(board: str) -> str:
    """Replaces the FILE of `shape:FILE` or `graph:FILE` by its content. Other boards pass through."""
    kind, _, name = board.strip().partition(":")
    reader = KINDS[kind.lower()].read_file if kind.lower() in KINDS else None
    if reader is None or (name.startswith("[") and name.endswith("]")):
        return board
    if not name:
        raise InputError(f"name a file after {kind}:, as in {kind}:board.txt")
    data = read_file(name)
    try:
        return reader(data)
    except InputError as error:
        raise InputError(f"{quoted(name, 200)}: {error}") from None


def parse_moves(text: str) -> list[WrittenMove]:
    """Reads moves in order, as in `0,0 0,2 1,1`, or `0,0=2` for one that chooses its value."""
    check_length("the list of moves", text, MAX_MOVES_LENGTH)
    moves: list[WrittenMove] = []
    for word in re.sub(r" ?([,=]) ?", r"\1", " ".join(text.split())).split():
        if not (move := re.fullmatch(r"([0-9]{1,6}),([0-9]{1,6})(?:=([0-9]{1,9}))?", word)):
            raise InputError(f'{quoted(word)} is not a move: write cells as row,column, as in "0,0 0,2 1,1"')
        moves.append((int(move[1]), int(move[2]), int(move[3])) if move[3] else (int(move[1]), int(move[2])))
    return moves
