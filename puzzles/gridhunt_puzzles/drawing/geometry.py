"""Where each cell of a board is drawn."""

from functools import lru_cache
from typing import NamedTuple

from gridhunt_puzzles.boards.board import Board, Outline, Point


class Layout(NamedTuple):
    outlines: tuple[Outline, ...]  # by cell
    centres: tuple[Point, ...]
    width: float
    height: float


@lru_cache(maxsize=64)
def layout(board: Board) -> Layout:
    outlines = tuple(board.kind.outlines[column % len(board.kind.outlines)] for _, column in board.cells)
    cells = list(zip(board.kind.centres(board), outlines, strict=True))
    left, top = min(x - cell.half_width for (x, _), cell in cells), min(y - cell.above for (_, y), cell in cells)
    right, bottom = max(x + cell.half_width for (x, _), cell in cells), max(y + cell.below for (_, y), cell in cells)
    centres = tuple((round(x - left, 4), round(y - top, 4)) for (x, y), _ in cells)
    return Layout(outlines, centres, right - left, bottom - top)
