"""The pieces that a layout is made of, and which of them may lie side by side.

Good games fill a strip two cells wide, which is the trace of a 2x2 block that moves like a king. A layout gives every
place of the board a piece: nothing, or the block whose top left cell is there, with links to the blocks before and
after it. It is valid if neighbouring pieces fit, every cell is covered, and the links make one path.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_puzzles.boards import Cell

# Directions are numbered clockwise from the east, so the first four lead forwards in reading order.
STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
BACK = 4  # a direction, exclusive-ored with this, is its opposite
CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))
BLOCK = frozenset(CORNERS)
START, FINISH = 1, 2


class Piece(NamedTuple):
    cells: frozenset[Cell]  # that it covers: none, the block, or one cell for the second seed beside the first block
    links: frozenset[int]  # directions
    end: int = 0


def shifted(cells: Iterable[Cell], direction: int) -> frozenset[Cell]:
    return frozenset((row + STEPS[direction][0], column + STEPS[direction][1]) for row, column in cells)


def _pieces() -> Iterator[Piece]:
    yield Piece(frozenset(), frozenset())
    for first in range(8):
        for second in range(first + 2, min(first + 7, 8)):  # a turn is at most a right angle
            yield Piece(BLOCK, frozenset({first, second}))
        yield Piece(BLOCK, frozenset({first}), FINISH)
        yield Piece(BLOCK, frozenset({first}), START)
    for direction in range(0, 8, 2):
        for cell in sorted(BLOCK - shifted(BLOCK, direction)):
            yield Piece(frozenset({cell}), frozenset({direction}), START)


PIECES = tuple(_pieces())  # fewer than 64, so that a set of them is a word
NUMBERS = {piece: number for number, piece in enumerate(PIECES)}
ENDS = np.array([piece.end for piece in PIECES], np.uint8)


def as_set(members: Iterable[object]) -> np.uint64:
    """The set of the pieces whose entry is true."""
    return np.uint64(sum(1 << number for number, member in enumerate(members) if member))


def _fits(one: Piece, direction: int, other: Piece) -> bool:
    """Two pieces share cells only if they are linked, or are both linked to the corner of a turn between them."""
    if direction in one.links or direction ^ BACK in other.links:
        return direction in one.links and direction ^ BACK in other.links and not (one.end and other.end)
    if not one.cells & shifted(other.cells, direction):
        return True
    corners = ((direction + turn) % 8 in one.links and (direction - turn) % 8 ^ BACK in other.links for turn in (1, -1))
    return direction % 2 == 1 and one.cells == other.cells and any(corners)


# By a direction, a piece, and the piece that lies in that direction from it.
FITS = np.array([[[_fits(one, direction, other) for other in PIECES] for one in PIECES] for direction in range(8)])


def _image(piece: Piece, turns: int, flipped: bool) -> int:
    cells, links = piece.cells, piece.links
    if flipped:
        cells, links = frozenset((1 - r, c) for r, c in cells), frozenset(-link % 8 for link in links)
    for _ in range(turns):
        cells, links = frozenset((c, 1 - r) for r, c in cells), frozenset((link + 2) % 8 for link in links)
    return NUMBERS[Piece(cells, links, piece.end)]


# A symmetry turns the board upside down or not, and then clockwise some times. By symmetry: the images of the pieces.
SYMMETRIES = tuple((turns, flipped) for flipped in (False, True) for turns in range(4))
IMAGES = np.array([[_image(piece, *symmetry) for piece in PIECES] for symmetry in SYMMETRIES], np.uint8)
